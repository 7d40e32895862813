//! Headless Chromium, through chromedriver. A test that starts it has `in_chromium` in its name, by
//! which scripts/test.sh leaves it out where there is none.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::review_desk::{eventually, send};

pub const ENTER: &str = "\u{e007}";
pub const ESCAPE: &str = "\u{e00c}";

pub struct Browser {
    driver: Child,
    session: String,
}

impl Browser {
    /// Its profile and its downloads go into `folder`.
    pub fn start(folder: &Path) -> Self {
        let driver = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn();
        let driver = driver.expect("install Chromium and chromedriver, or run scripts/test.sh");
        let mut browser = Self { driver, session: String::new() };
        let mut lines =
            BufReader::new(browser.driver.stdout.take().unwrap()).lines().map(Result::unwrap);
        let ready = lines.find(|line| line.contains("started successfully")).unwrap();
        std::thread::spawn(move || lines.count());
        let port = ready.trim_end_matches('.').rsplit(' ').next().unwrap();
        browser.session = format!("http://127.0.0.1:{port}/session");
        // The sandbox cannot start as root, and only our own page is opened.
        let flags = "--headless --no-sandbox --disable-gpu --disable-quic --disable-dev-shm-usage \
            --no-first-run --no-proxy-server --disable-background-networking \
            --disable-component-update --disable-sync --window-size=1400,1000";
        let mut flags: Vec<_> = flags.split(' ').map(String::from).collect();
        flags.push(format!("--user-data-dir={}", folder.join("profile").display()));
        let options = json!({ "args": flags, "prefs": { "download.default_directory": folder } });
        let wishes =
            json!({ "goog:chromeOptions": options, "goog:loggingPrefs": { "browser": "SEVERE" } });
        let started = browser.order("", json!({ "capabilities": { "alwaysMatch": wishes } }));
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        browser
    }

    #[track_caller]
    fn order(&self, path: &str, body: Value) -> Value {
        send("POST", &format!("{}{path}", self.session), &[], body.to_string()).json(200)["value"]
            .take()
    }

    pub fn open(&self, url: &str) {
        self.order("/url", json!({ "url": url }));
    }

    pub fn evaluate(&self, expression: &str, arguments: Value) -> Value {
        self.order(
            "/execute/sync",
            json!({ "script": format!("return {expression}"), "args": arguments }),
        )
    }

    /// Waits for a visible element with these words in it, and gives its id.
    #[track_caller]
    pub fn sees(&self, selector: &str, words: &str) -> String {
        let find = "[...document.querySelectorAll(arguments[0])]
            .find((it) => it.checkVisibility() && it.textContent.includes(arguments[1]))";
        eventually(&format!("{selector} with {words:?}"), || {
            let found = self.evaluate(find, json!([selector, words]));
            Some(found.as_object()?.values().next()?.as_str()?.to_owned())
        })
    }

    #[track_caller]
    pub fn click(&self, selector: &str, words: &str) {
        self.order(&format!("/element/{}/click", self.sees(selector, words)), json!({}));
    }

    /// For a file chooser, `text` is a path.
    #[track_caller]
    pub fn fill(&self, selector: &str, text: &str) {
        self.order(&format!("/element/{}/value", self.sees(selector, "")), json!({ "text": text }));
    }

    /// With no pause between them.
    pub fn press(&self, keys: &str) {
        let stroke = |key| ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key }));
        let strokes: Vec<_> = keys.chars().flat_map(stroke).collect();
        self.order(
            "/actions",
            json!({ "actions": [{ "type": "key", "id": "keys", "actions": strokes }] }),
        );
    }

    /// What the console has shown since the last call, blocked and failed requests included.
    pub fn errors(&self) -> Value {
        self.order("/se/log", json!({ "type": "browser" }))
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Killing the driver would leave its browser running.
        let session = self.session.as_str();
        let _ = std::panic::catch_unwind(|| send("DELETE", session, &[], ()));
        let _ = (self.driver.kill(), self.driver.wait());
    }
}

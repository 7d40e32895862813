//! Headless Chromium, through chromedriver. A test that starts it has `in_chromium` in its name, by
//! which scripts/test.sh leaves it out where there is none.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use serde_json::{Value, json};

use crate::review_desk::{eventually, send};
use crate::support::project_file;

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

    pub fn back(&self) {
        self.order("/back", json!({}));
    }

    pub fn reload(&self) {
        self.order("/refresh", json!({}));
    }

    pub fn address(&self) -> String {
        self.evaluate("location.href", json!([])).as_str().unwrap().to_owned()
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
            .find((it) => (it.closest('select') ?? it).checkVisibility() && it.textContent.includes(arguments[1]))";
        eventually(&format!("{selector} with {words:?}"), || {
            let found = self.evaluate(find, json!([selector, words]));
            Some(found.as_object()?.values().next()?.as_str()?.to_owned())
        })
    }

    /// The page may draw the element anew between our finding and our using it.
    #[track_caller]
    fn act_on(&self, selector: &str, words: &str, action: &str, body: &Value) {
        eventually(&format!("a {action} on {selector}"), || {
            let url = format!("{}/element/{}/{action}", self.session, self.sees(selector, words));
            (send("POST", &url, &[], body.to_string()).status == 200).then_some(())
        });
    }

    #[track_caller]
    pub fn click(&self, selector: &str, words: &str) {
        self.act_on(selector, words, "click", &json!({}));
    }

    /// For a file chooser, `text` is a path.
    #[track_caller]
    pub fn fill(&self, selector: &str, text: &str) {
        self.act_on(selector, "", "value", &json!({ "text": text }));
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

    /// The clicks are numbered here, since a busy machine would make two single ones of them.
    #[track_caller]
    pub fn double_click(&self, selector: &str, words: &str) {
        let element = json!({ "element-6066-11e4-a52e-4f735466cecf": self.sees(selector, words) });
        let middle = "(({ x, y, width, height }) => [x + width / 2, y + height / 2])
            (arguments[0].getBoundingClientRect())";
        let middle = self.evaluate(middle, json!([element]));
        for count in [1, 2] {
            for kind in ["mousePressed", "mouseReleased"] {
                let click = json!({
                    "type": kind, "x": middle[0], "y": middle[1], "button": "left", "clickCount": count,
                });
                self.dispatch("Input.dispatchMouseEvent", &click);
            }
            std::thread::sleep(Duration::from_millis(200));
        }
    }

    pub fn hold_enter(&self) {
        for stroke in 0..8 {
            let key = json!({
                "type": "keyDown", "key": "Enter", "code": "Enter", "text": "\r",
                "windowsVirtualKeyCode": 13, "autoRepeat": stroke > 0,
            });
            self.dispatch("Input.dispatchKeyEvent", &key);
        }
    }

    fn dispatch(&self, command: &str, event: &Value) {
        self.order("/goog/cdp/execute", json!({ "cmd": command, "params": event }));
    }

    /// Keeps back the answer to the first request for `path` that follows `cause`, until `release`.
    #[track_caller]
    pub fn delay_answer(&self, path: &str, cause: impl FnOnce()) {
        let delay = "void ((path, send) => (window.fetch = async (url, options) => {
            if (!url.startsWith(path)) return send(url, options);
            window.fetch = send;
            const answer = await send(url, options);
            return new Promise((resolve) => (window.release = () => resolve(answer)));
        }))(arguments[0], fetch)";
        self.evaluate(delay, json!([path]));
        cause();
        eventually(path, || {
            (self.evaluate("'release' in window", json!([])) == true).then_some(())
        });
    }

    pub fn release(&self) {
        self.evaluate("(release(), delete window.release)", json!([]));
    }

    /// axe-core finds no serious or critical fault in what is on the screen.
    #[track_caller]
    pub fn is_accessible(&self) {
        static AXE: LazyLock<String> = LazyLock::new(|| {
            let path =
                Command::new(project_file("scripts/axe.sh")).stderr(Stdio::inherit()).output();
            let path = String::from_utf8(path.unwrap().stdout).unwrap();
            std::fs::read_to_string(path.trim()).expect("scripts/axe.sh needs npm")
        });
        if self.evaluate("'axe' in window", json!([])) == false {
            self.order("/execute/sync", json!({ "script": *AXE, "args": [] }));
        }
        let faults = "axe.run({ resultTypes: ['violations'] }).then(({ violations }) => violations
            .filter(({ impact }) => ['serious', 'critical'].includes(impact))
            .map(({ id, nodes }) => [id, nodes.map(({ html }) => html)]))";
        assert_eq!(self.evaluate(faults, json!([])), json!([]));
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

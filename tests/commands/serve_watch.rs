//! `newsjury serve`: watched feeds and folders, and pasted links.

use std::fs::{self, File};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::mock_server::{MockServer, Response};
use crate::review_desk::{ReviewDesk, eventually};
use crate::support::Desk;

pub const PAGE_TEXT: &str =
    "The island ferry will run again from April, the harbour office said on Monday.";

/// A site whose feed has a teaser for each headline, and fails while there is none.
pub struct Site {
    pub origin: String,
    headlines: Arc<Mutex<Vec<&'static str>>>,
}

impl Site {
    pub fn start(first: &'static str) -> Self {
        let headlines = Arc::new(Mutex::new(vec![first]));
        let shown = Arc::clone(&headlines);
        let server = MockServer::with_routes(move |request| {
            let item = |it: &&str| {
                format!(
                    "<item><title>{it}</title><link>/{}</link><description>{it} at last</description></item>",
                    it.len()
                )
            };
            let items: String = shown.lock().unwrap().iter().map(item).collect();
            let (status, body) = match request.head.starts_with("GET /feed") {
                true if items.is_empty() => (503, String::new()),
                true => (
                    200,
                    format!(
                        "<rss version='2.0'><channel><title>Vale</title>{items}</channel></rss>"
                    ),
                ),
                false if request.head.starts_with("GET /5 ") => {
                    (200, format!("<html><title>Ferry</title><p>{PAGE_TEXT}"))
                }
                false => (404, String::new()),
            };
            Response::Http(status, String::new(), body)
        });
        Self { origin: server.url.trim_end_matches("/v1").to_owned(), headlines }
    }

    pub fn show(&self, headlines: &[&'static str]) {
        *self.headlines.lock().unwrap() = headlines.to_vec();
    }
}

/// Has the first queue's watch looked at, and gives it afterwards.
fn look(server: &ReviewDesk) -> Value {
    let looked =
        || Some(server.queues().pop()?["watch"].take()).filter(|it| it["checked_at"].is_string());
    eventually("the look under way", looked);
    server.post("/api/watches/1/check", &Value::Null).json(200);
    eventually("the look", looked)
}

fn texts(server: &ReviewDesk) -> Vec<Value> {
    let text =
        |row: &Value| server.get(&format!("/api/rows/{}", row["row"])).json(200)["text"].take();
    server.list("").iter().map(text).collect()
}

#[test]
fn a_feed_brings_each_item_once_and_outlasts_a_failure_and_a_restart() {
    let (desk, site) = (Desk::new(), Site::start("Ferry"));
    let flags = [&desk.on_cues()[..], &["--allow-private-links"]].concat();
    let server = desk.serve(&flags);
    let url = format!("{}/feed?key=secret", site.origin);
    server.post("/api/watches", &json!({ "url": url })).json(201);
    assert!(look(&server)["error"].is_null());
    let fetched =
        server.post("/api/fetch", &json!({ "url": format!("{}/5", site.origin) })).json(200);
    assert_eq!([&fetched["title"], &fetched["text"]], ["Ferry", PAGE_TEXT]);

    site.show(&[]);
    let failed = look(&server);
    assert!(failed["error"].as_str().unwrap().starts_with("the server answered 503"), "{failed}");
    assert!(
        failed["succeeded_at"].is_string() && !server.get("/api/queues").text.contains("secret")
    );
    drop(server);

    site.show(&["Rain", "Ferry"]);
    let server = desk.serve(&flags);
    assert!(look(&server)["error"].is_null());
    // The second item's page is missing, so it keeps its teaser.
    assert_eq!(texts(&server), [PAGE_TEXT, "Rain at last"]);
    server.post("/api/fetch", &json!({ "url": url })).refuses(400, "many articles");
    server.send("DELETE", "/api/watches/1", &[], ()).json(200);
    assert!(server.queues()[0]["watch"].is_null() && server.queues()[0]["rows"] == 2);
}

#[test]
fn a_feed_without_items_is_not_failing() {
    let feed = "<rss version='2.0'><channel><title>Vale</title></channel></rss>";
    let site = MockServer::with_routes(|_| Response::Http(200, String::new(), feed.into()));
    let desk = Desk::new();
    let server = desk.serve(&[&desk.on_cues()[..], &["--allow-private-links"]].concat());
    server.post("/api/watches", &json!({ "url": site.url })).json(201);
    let watch = look(&server);
    assert!(watch["error"].is_null() && watch["succeeded_at"].is_string(), "{watch}");
}

#[test]
fn the_page_cannot_point_the_desk_at_this_machine() {
    let (desk, site) = (Desk::new(), Site::start("Ferry"));
    let server = desk.serve(&desk.on_cues());
    let (own, folder) =
        (json!({ "url": format!("{}/feed", site.origin) }), json!({ "url": desk.path("") }));
    server.post("/api/watches", &folder).refuses(400, "https://");
    server.post("/api/fetch", &json!({ "url": desk.path("cues.csv") })).refuses(400, "not valid");
    server.post("/api/fetch", &own).refuses(400, "private");
    server
        .send("POST", &format!("/api/archive?url={}", site.origin), &[], ())
        .refuses(400, "private");
    server.post("/api/watches", &own).json(201);
    assert!(look(&server)["error"].as_str().unwrap().contains("private"));
    assert!(server.list("").is_empty());
}

#[test]
fn a_folder_brings_new_files_and_new_rows_and_names_a_broken_file() {
    let desk = Desk::new();
    fs::create_dir(desk.path("inbox")).unwrap();
    let put = |name: &str, contents: &str| {
        desk.write(&format!("inbox/{name}"), contents);
        let file = File::options().write(true).open(desk.path("inbox").join(name)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    };
    put("a.csv", "text\nOne.\n");
    put("b.csv", "text\n\"Half an");
    let cues = desk.on_cues();
    let server = desk.serve(&[&cues[..], &["--watch", "inbox"]].concat());
    assert!(look(&server)["error"].as_str().unwrap().starts_with("b.csv: line 2"));
    put("a.csv", "text\nTwo.\nOne.\n");
    put("b.csv", "text\n\"Half and whole.\"\n");
    assert!(look(&server)["error"].is_null());
    assert_eq!(texts(&server), ["One.", "Two.", "Half and whole."]);
    server.send("DELETE", "/api/watches/1", &[], ()).refuses(409, "--watch");
    drop(server);
    assert!(
        desk.serve(&cues).queues()[0]["watch"].is_null(),
        "only a desk that names it watches it"
    );
    desk.run(&["newsjury", "serve", "--watch", "cues.csv"]).exits(2).says("which is a file");
}

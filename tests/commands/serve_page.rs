//! The desk's page, used as a reviewer would.

use serde_json::json;

use crate::browser::{Browser, ENTER, ESCAPE};
use crate::review_desk::eventually;
use crate::samples::{article, articles};
use crate::support::Desk;

const MARKUP: &str =
    "<script>document.title = 'run'</script><img src=x onerror=\"document.title = 'run'\">";
const RANT: &str = "THEY are LYING to you!!! The corrupt government has been secretly poisoning our \
    water for years, and the crooked media will never tell you about it. Insiders say that thousands \
    are already sick and that the mayor knew everything. Share this before it is deleted! Wake up, \
    people!";

fn assert_markup_stayed_text(browser: &Browser) {
    let state = "[document.title, document.querySelectorAll('body script, img[src=x]').length]";
    assert_eq!(browser.evaluate(state, json!([])), json!(["newsjury review desk", 0]));
    assert_eq!(browser.errors(), json!([]));
}

#[test]
fn a_reviewer_pastes_uploads_and_corrects_in_chromium() {
    let desk = Desk::new();
    let flags = ["--also", "topic", "--threads", "1"];
    let (server, browser) = (desk.serve(&flags), Browser::start(&desk.path("")));
    browser.open(&server.link);
    browser.fill("#title", MARKUP);
    // The driver cannot type an emoji, which is one character to the desk and two to JavaScript.
    browser.sees("#text", "");
    browser.evaluate(
        "document.querySelector('#text').value = arguments[0]",
        json!([format!("😡😡 Look. {RANT}")]),
    );
    browser.click("#check", "");
    browser.sees(".verdict", "Reads as unreliable");
    browser.sees(".verdict", "Read by smollm2-135m");
    browser.sees(".story h1", MARKUP);
    browser.click(".agent", "Sensational wording");
    let marked = browser.evaluate(
        "[...document.querySelectorAll('.body mark')].map((it) => it.textContent)",
        json!([]),
    );
    let sentences = [
        "😡😡 Look.",
        "THEY are LYING to you!!!",
        RANT.split_inclusive(['!', '.']).nth(3).unwrap().trim(),
        RANT.split_inclusive(['!', '.']).nth(4).unwrap().trim(),
        "Share this before it is deleted!",
        "Wake up, people!",
    ];
    let marked = marked.as_array().unwrap();
    assert!(
        !marked.is_empty() && marked.iter().all(|it| sentences.contains(&it.as_str().unwrap())),
        "{marked:?}"
    );
    browser.sees(".claims", "verdict: ");
    browser.sees(".panels", "Topic");
    assert_markup_stayed_text(&browser);
    browser.click("#another", "");
    browser.fill("#text", "The bridge is open.");
    browser.click("#check", "");
    browser.sees(".verdict .headline", "Cannot tell");
    browser.sees(".verdict", "too short");

    let mut rows = articles(3);
    rows.push(article("<b>4</b>", MARKUP, RANT));
    desk.write_articles("desk.csv", &rows);
    browser.click("#queues-tab", "");
    browser.fill("#file", desk.path("desk.csv").to_str().unwrap());
    browser.sees("#rows tbody tr:nth-child(4) .badge", "Reads as reliable");
    browser.fill("[name=search]", "LYING to you!!!");
    browser.sees("#page-state", "1–1 of 1");
    browser.click("#rows tbody tr", MARKUP);
    browser.sees("#reader .story", MARKUP);
    browser.press("1");
    browser.fill("#answer", &format!("Ada <i>{ENTER}"));
    browser.sees("#reader-marks", "Marked by Ada <i>");
    browser.press(ESCAPE);
    browser.sees("#rows .marked", "Real");
    assert_markup_stayed_text(&browser);

    drop(server);
    let server = desk.serve_with_token(&["--check-only"], "sixteen-letters-or-more");
    browser.open(&format!("{}#queues", server.link));
    browser.fill("#answer", &format!("sixteen-letters-or-more{ENTER}"));
    browser.sees("#rows tbody tr:has(.marked)", "<b>4</b>");
    browser.click("#export", "");
    eventually("the download", || desk.path("corrections.csv").exists().then_some(()));
    let exported = &desk.rows("corrections.csv")[0];
    assert_eq!(
        ["id", "label", "reviewer"].map(|column| &exported[column]),
        ["<b>4</b>", "real", "Ada <i>"]
    );
}

#[test]
fn keys_go_through_every_unmarked_row_across_pages_in_chromium() {
    let desk = Desk::new();
    let (server, browser) = (desk.serve(&desk.on_cues()), Browser::start(&desk.path("")));
    let lines: Vec<_> = (1..=60).map(|row| format!("Item {row} is here.")).collect();
    server.upload("name=a.csv", format!("text\n{}", lines.join("\n"))).json(201);
    server.finish_queues();
    browser.open(&format!("{}#queues", server.link));
    browser.sees("#page-state", "of 60");
    browser.fill("#reviewer", "Ada");
    browser.fill("[name=marked]", "Un");
    browser.fill("[name=order]", "As");
    browser.click("#queue-name", "a.csv");
    browser.sees("#rows thead:not(:has([aria-sort]))", "");
    browser.press("j");
    browser.sees("#rows tr:focus", &lines[0]);
    browser.press(&("2jjjjjjjjj".repeat(5) + "12"));
    browser.sees("#rows tr:focus", &lines[52]);
    let marked: Vec<_> =
        server.rows("marked=true").iter().map(|row| row["position"].clone()).collect();
    assert_eq!(marked, [1, 11, 21, 31, 41, 51, 52]);

    server.mark(&json!({ "row": 2 }), Some("real"), "Ben").json(200);
    browser.click("#stale", "has changed");
    browser.sees("#page-state", "1–50 of 52");
}

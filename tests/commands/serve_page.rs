//! The desk's page, used by one reviewer.

use serde_json::json;

use crate::browser::{Browser, ENTER, ESCAPE};
use crate::review_desk::{ReviewDesk, eventually};
use crate::samples::{article, articles};
use crate::serve_watch::{PAGE_TEXT, Site};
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
    let paste = |text: &str| {
        browser.click("#article-tab", "");
        browser.fill("#title", MARKUP);
        // The driver cannot type an emoji, which is one character to the desk and two to JavaScript.
        let typing = "(text.value = arguments[0], text.dispatchEvent(new Event('input', { bubbles: true })))";
        browser.evaluate(typing, json!([text]));
        browser.click("#check", "");
    };
    let rant = format!("😡😡 Look. {RANT}");
    browser.open(&server.link);
    browser.sees("#samples", "A hoax");
    browser.is_accessible();
    paste(&rant);
    browser.sees(".verdict", "Reads as unreliable");
    browser.back();
    browser.sees("#text", "");
    assert_eq!(browser.evaluate("text.value", json!([])), rant);
    browser.click("#check", "");
    browser.sees(".verdict", "Read by smollm2-135m");
    browser.reload();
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
    assert!(server.queues().is_empty(), "only a marked article is stored");
    browser.fill("#note", MARKUP);
    browser.click("#marks button", "Fake");
    browser.fill("#answer", &format!("Ada <i>{ENTER}"));
    browser.sees("#history", MARKUP);
    browser.is_accessible();
    server.finish_queues();
    paste("The bridge is open.");
    browser.sees(".verdict .headline", "Cannot tell");
    browser.sees(".verdict", "too short");
    paste(&rant);
    browser.sees("#marks", "Marked fake by Ada <i>");
    paste(&rant.replace('!', "."));
    browser.sees("#reader > .callout", "Ada <i> marked it fake");

    let mut rows = articles(3);
    rows.push(article("<b>4</b>", MARKUP, &RANT.replace("water", "café au lait")));
    desk.write_articles("desk.csv", &rows);
    desk.write("desk.csv", desk.read("desk.csv").replacen(",text,", ",prose,", 1));
    browser.click("#list-tab", "");
    browser.sees("#rows li", MARKUP);
    browser.fill("#file", desk.path("desk.csv").to_str().unwrap());
    browser.sees("#preview", "Choose the one that holds the text");
    browser.click("[name=text_column] option", "prose");
    browser.sees("#preview tbody", "Supporters of a new stadium");
    browser.is_accessible();
    browser.click("#upload .primary", "");
    browser.sees("#rows li:nth-child(4) .reason", "Reads as reliable");
    browser.fill("[name=search]", "CAFÉ AU");
    browser.sees("#page-state", "1–1 of 1");
    browser.click("#rows .opening", MARKUP);
    browser.sees("#reader .review", "2 copies");
    browser.press("1");
    browser.sees("#marks", "Marked real");
    browser.press(ESCAPE);
    browser.sees("#rows li:has(.marked)", "Marks disagree");
    assert_markup_stayed_text(&browser);

    drop(server);
    let server = desk.serve_with_token(&desk.on_cues(), "sixteen-letters-or-more");
    browser.open(&format!("{}#queues", server.link));
    browser.sees("#login", "");
    browser.open(&format!("{}#token=sixteen-letters-or-more", server.link));
    browser.click("#export", "");
    eventually("the download", || desk.path("corrections.csv").exists().then_some(()));
    assert!(desk.read("corrections.csv").starts_with("\u{feff}id,"), "Excel needs the mark");
    let exported = &desk.rows("corrections.csv")[1];
    assert_eq!(
        ["id", "label", "reviewer"].map(|column| &exported[column]),
        ["<b>4</b>", "real", "Ada <i>"]
    );
}

/// Ada has a queue of 60 rows before her, with these settings. Gives the rows' texts too.
fn open_two_pages(desk: &Desk, settings: &str) -> (ReviewDesk, Browser, Vec<String>) {
    let (server, browser) = (desk.serve(&desk.on_cues()), Browser::start(&desk.path("")));
    let lines: Vec<_> = (1..=60).map(|row| format!("Item {row} is here.")).collect();
    server.upload("name=a.csv", format!("text\n{}", lines.join("\n"))).json(201);
    server.finish_queues();
    browser.open(&format!("{}#queues/1?{settings}", server.link));
    browser.fill("#reviewer", "Ada");
    (server, browser, lines)
}

#[test]
fn slow_answers_lose_no_key_no_filter_and_no_change_in_chromium() {
    let desk = Desk::new();
    let (server, browser, lines) = open_two_pages(&desk, "marked=false&order=file");
    browser.sees("#page-state", "of 60");

    browser
        .delay_answer("api/rows?marked=true", || browser.click("[name=marked] option", "Marked"));
    server.mark(&json!({ "row": 2 }), Some("real"), "Ben").json(200);
    browser.sees("#queue-state", "1 marked");
    browser.release();
    browser.sees("#page-state", "1–1 of 1");

    browser.click("[name=marked] option", "Any");
    browser.sees("#page-state", "of 60");
    browser.delay_answer("api/chart", || browser.click("#later", ""));
    browser.sees("#page-state", "51–60");
    browser.press("2");
    browser.sees("#rows li:has(.marked)", &lines[50]);
    browser.sees("#rows li:focus-within", &lines[51]);
}

#[test]
fn keys_go_through_every_unmarked_row_and_a_reload_keeps_the_place_in_chromium() {
    let desk = Desk::new();
    let (server, browser, lines) = open_two_pages(&desk, "order=file");
    browser.click("[name=marked] option", "Unmarked");
    browser.sees("#page-state", "of 60");
    eventually("the address", || {
        browser.address().ends_with("marked=false&order=file").then_some(())
    });
    browser.reload();
    browser.sees("#page-state", "of 60");
    browser.press("j");
    browser.sees("#rows li:focus-within", &lines[0]);
    browser.press(&("2jjjjjjjjj".repeat(5) + "12"));
    browser.sees("#rows li:focus-within", &lines[52]);
    let marked =
        || Vec::from_iter(server.rows("marked=true").iter().map(|row| row["position"].clone()));
    assert_eq!(marked(), [1, 11, 21, 31, 41, 51, 52]);

    server.mark(&json!({ "row": 2 }), Some("real"), "Ben").json(200);
    browser.click("#stale", "has changed");
    browser.sees("#page-state", "45–52 of 52");
    browser.click("#rows .opening", &lines[52]);
    browser.sees("#reader .story", &lines[52]);
    browser.fill("#note", "Half a thought");
    browser.reload();
    browser.double_click("#marks button", "Fake");
    browser.sees("#history", "Half a thought");
    browser.press("j");
    browser.sees("#reader .story", &lines[53]);
    browser.back();
    browser.sees("#page-state", "45–51 of 51");
    assert_eq!(marked(), [1, 2, 11, 21, 31, 41, 51, 52, 53]);
}

#[test]
fn a_watched_feed_gains_an_item_and_a_link_is_checked_in_chromium() {
    let (desk, site) = (Desk::new(), Site::start("Ferry"));
    let flags = [&desk.on_cues()[..], &["--allow-private-links", "--watch-every", "1"]].concat();
    let (server, browser) = (desk.serve(&flags), Browser::start(&desk.path("")));
    browser.open(&server.link);
    browser.fill("#text", &format!("{}/5", site.origin));
    browser.click("#check", "");
    browser.sees(".story", PAGE_TEXT);
    browser.click("#feeds-tab", "");
    browser.fill("[name=url]", &format!("{}/feed{ENTER}", site.origin));
    browser.sees("#feeds li", "Working");
    browser.click("#list-tab", "");
    browser.sees("#rows li", "Ferry");
    site.show(&["Rain is due", "Ferry"]);
    browser.sees("#page-state", "of 2");
    browser.sees("#rows li:has(.reason:not(:empty))", "Rain is due");
    site.show(&[]);
    browser.click("#queue .callout a", "/feed");
    browser.sees("#feeds li", "The server answered 503");
    browser.is_accessible();
    browser.click("#archive-tab", "");
    browser.sees("#holdings", "The archive is empty");
    browser.is_accessible();
}

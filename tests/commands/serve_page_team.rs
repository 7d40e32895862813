//! The desk's page, used by several people at once.

use serde_json::json;

use crate::browser::{Browser, ENTER};
use crate::review_desk::{PASSWORD, ReviewDesk};
use crate::support::{Desk, project_file};

const TOKEN: &str = "sixteen-letters-or-more";
const FIRST: &str = "#rows li:first-child";

fn sign_in(browser: &Browser, server: &ReviewDesk, name: &str) {
    browser.open(&format!("{}#queues/1?order=file", server.link));
    browser.fill("[name=name]", name);
    browser.fill("[name=password]", &format!("{PASSWORD}{ENTER}"));
    browser.sees(FIRST, "robot");
}

/// Which of these the page offers.
fn offered<const N: usize>(browser: &Browser, selectors: [&str; N]) -> [bool; N] {
    selectors.map(|it| {
        browser.evaluate("document.querySelector(arguments[0]) !== null", json!([it])) == true
    })
}

#[test]
fn three_roles_share_a_queue_and_lose_no_work_in_chromium() {
    let desk = Desk::new();
    desk.add_team();
    let server = desk.serve_with_token(&desk.on_cues(), TOKEN);
    let night = std::fs::read(project_file("data/samples/overnight.csv")).unwrap();
    for name in ["night.csv", "other.csv"] {
        let header = [("authorization", &*format!("Bearer {TOKEN}"))];
        let file = if name == "night.csv" { &night[..] } else { b"text\nRain.\n" };
        server.send("POST", &format!("/api/queues?name={name}"), &header, file).json(201);
    }
    let [ada, ben] = ["ada", "ben"].map(|folder| Browser::start(&desk.path(folder)));
    sign_in(&ada, &server, "Ada");
    sign_in(&ben, &server, "ben");
    assert_eq!(
        [&ada, &ben].map(|it| offered(it, ["#file", "#remove"])),
        [[true, true], [true, false]]
    );

    // A mark, and then a changed one, reach the colleague's table.
    ada.press("j2");
    ben.sees(FIRST, "✓ Fake Ada");
    ada.press("k1");
    ben.sees(FIRST, "✓ Real Ada");
    ada.sees("#chart", "Truth Beacon");
    ada.is_accessible();

    // While Ben's page waits for news of the desk, his row grows stale.
    ben.click("#rows .opening", "robot");
    ben.sees("#history", "Ada marked it real");
    ben.delay_answer("api/queues", || ());
    ada.click("#undo", "");
    ada.sees(FIRST, "✓ Fake Ada");
    ben.click("#marks button", "Real");
    ben.sees("#toast", "Ada has marked it fake since you saw this article");
    ben.sees("#marks", "Marked fake by Ada");
    ben.release();
    ada.press("u");
    ben.sees("#history li:first-child", "Ada cleared the mark");
    ben.fill("#assignee", &format!("ada{ENTER}"));
    ada.sees(FIRST, "For Ada");
    assert_eq!(offered(&ben, ["#own-check"]), [false]);

    // A held Enter removes one queue, and a colleague who is on his way to it is told so.
    ben.delay_answer("api/queues", || ());
    ada.evaluate("remove.focus()", json!([]));
    ada.hold_enter();
    ada.sees("#removed", "Removed (1)");
    ben.click("#back", "");
    ben.sees("#queue-name", "night.csv");
    ben.release();
    ben.sees("#gone", "night.csv was removed");
    assert_eq!(offered(&ben, ["#restore", "#erase"]), [false, false]);
    // On a busy machine the message may have faded by now.
    ada.evaluate("document.querySelector('#toast button').click()", json!([]));
    ben.sees(FIRST, "For Ada");

    ben.click("#who button", "Sign out");
    ben.sees("#login", "");
    ben.is_accessible();
    sign_in(&ben, &server, "Vi");
    assert_eq!(offered(&ben, ["#file", "#remove", "#download"]), [false, false, true]);
    ben.press(&format!("j2{ENTER}"));
    ben.sees("#history li:first-child", "Ben assigned it to Ada");
    assert_eq!(offered(&ben, ["#marks button", "#note", "#assignee"]), [false; 3]);
    desk.accounts(&["remove", "vi"]).exits(0);
    ben.sees("#login", "Your session has ended");
}

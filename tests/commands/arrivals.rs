//! News as it arrives, through the commands and the desk. The sources crate tests each form.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::support::Desk;

const TEXT: &str = "The island ferry will run again from April, the harbour office said on Monday.";
const CUES: [&str; 4] = ["agents", "extract", "--readout", "cues"];

/// A site on this machine, with a feed of a story and a paywall. Gives the feed's link.
fn site() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let link = format!("http://{}/feed", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let item = |link| {
                format!("<item><link>{link}</link><description>The start</description></item>")
            };
            let body = match head[0].split(' ').nth(1).unwrap() {
                "/feed" => format!(
                    "<rss version='2.0'><channel>{}{}</channel></rss>",
                    item("/story"),
                    item("/paid")
                ),
                "/story" => format!("<html><p>{TEXT}"),
                _ => format!("<html><p>{TEXT}<p>Subscribe to continue reading."),
            };
            let _ = write!(stream, "HTTP/1.1 200 OK\r\n\r\n{body}");
        }
    });
    link
}

fn error(finding: &Value) -> &str {
    finding["error"].as_str().unwrap_or_default()
}

#[test]
fn a_feeds_links_are_followed_when_asked_and_a_paywall_gets_no_verdict() {
    let (desk, feed) = (Desk::new(), site());
    let check = [&["newsjury", "check", &feed, "--json"], &desk.on_cues()[..2]].concat();
    desk.run(&check).exits(0).says("only a short summary; --full-text");
    let follow = [&check[..], &["--full-text", "--allow-private-links"]].concat();
    let found = desk.run(&follow).exits(1).findings();
    assert_eq!(error(&found[0]), "");
    assert!(found[0].to_string().contains(&feed.replace("feed", "story")), "{}", found[0]);
    assert!(found[1]["verdict"].is_null() && error(&found[1]).contains("paywall"), "{}", found[1]);
}

#[test]
fn the_desk_fetches_no_private_link_unless_its_operator_allows_it() {
    let (desk, query) = (Desk::new(), format!("name=wire&full_text=true&url={}", site()));
    let flags = desk.on_cues();
    desk.serve(&flags).upload(&query, "").refuses(400, "--allow-private-links");
    let server = desk.serve(&[&flags[..], &["--allow-private-links"]].concat());
    server.upload("name=a&url=cues.csv", "").refuses(400, "the link is not valid");
    assert_eq!(server.upload(&query, "").json(201)["rows"], 2);
    server.finish_queues();
    let rows = server.rows("");
    assert_eq!(rows.iter().filter(|row| error(&row["finding"]).contains("paywall")).count(), 1);
}

#[test]
fn a_services_reply_may_be_piped() {
    let desk = Desk::new();
    let scores = |stdin: Value| -> Vec<_> {
        let rows = desk.pipe(&CUES, &stdin.to_string()).exits(0).findings();
        rows.iter().map(|row| row["text_hash"].clone()).collect()
    };
    let rows = json!([
        {"text": "The island…", "full_text": TEXT},
        {"content": format!("<p>{TEXT}</p><style>p{{color:red}}</style>")},
    ]);
    let plain = scores(json!({"text": TEXT}));
    assert_eq!(scores(json!({"message": "ok", "articles": rows})), [&plain[..], &plain].concat());
}

#[test]
fn a_table_without_a_header_is_read_by_numbers() {
    let desk = Desk::new();
    desk.write("a.tsv", format!("a\treal\t{TEXT}\nb\tfake\tWake up, all of you!\n"));
    let extract = [&CUES[..], &["a.tsv"]].concat();
    desk.run(&extract).exits(2).says("no header").says("--text-column 3");
    let numbers = ["--text-column=3", "--id-column=1", "--label-column=2"];
    let rows = desk.run(&[&extract[..], &numbers].concat()).exits(0).findings();
    let found: Vec<_> = rows.iter().map(|row| [&row["id"], &row["label"]]).collect();
    assert_eq!(found, [["a", "real"], ["b", "fake"]]);
}

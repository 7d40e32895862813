//! The ranked list, from `newsjury check` and from the desk.

use crate::support::{Desk, Row, project_file};

const HOAX: [&str; 3] = ["n02", "n06", "n08"];

fn cells<'a, const N: usize>(row: &'a Row, columns: [&str; N]) -> [&'a str; N] {
    columns.map(|column| row[column].as_str())
}

#[test]
fn a_night_is_ranked_by_story_and_the_desk_has_the_same_list() {
    let (desk, night) = (Desk::new(), project_file("data/samples/overnight.csv"));
    let archive = project_file("tests/formats/archive.sqlite");
    std::fs::copy(archive, desk.path("archive.sqlite")).unwrap();
    let flags = ["--archive", "archive.sqlite", "--threads", "1"];
    let run = desk.run(&[&["newsjury", "check", &night, "-o", "list.csv"][..], &flags].concat());
    assert!(run.exits(0).stdout.contains("Articles: 13. Stories: 11."));
    assert!(desk.read("list.csv").starts_with("\u{feff}rank,priority,reason,headline,"));
    let list = desk.rows("list.csv");
    let priority = |row: &Row| row["priority"].parse::<f64>().unwrap();
    assert!(list.len() == 13 && list.iter().rev().map(priority).is_sorted());

    let row = |id: &str| list.iter().find(|row| row["id"] == id).unwrap();
    let lead = &list[0]["id"];
    assert!(HOAX.contains(&lead.as_str()), "{lead}");
    for id in HOAX {
        let story = cells(row(id), ["rank", "copies", "first_seen", "first_source", "copy_of"]);
        let copy_of = if id == lead { "" } else { lead };
        assert_eq!(story, ["1", "3", "2025-03-10T19:05:00Z", "Wake Up Wrenholme", copy_of]);
    }
    assert!(list[0]["reason"].ends_with("; seen 3 times"));
    assert!(list[1]["reason"].starts_with(&format!("same story as {lead}; ")));

    // Only its fact-check can bring the sober lie up.
    let sober = row("n09");
    let cited = cells(sober, ["rank", "verdict", "match_rating", "match_stance", "language"]);
    assert_eq!(cited, ["2", "real", "False", "asserts", "en"]);
    assert!(sober["reason"].starts_with("asserts a claim that was rated \"False\""));
    assert!(sober["top_claim"].contains("pensions") && priority(sober) >= 90.0);

    let scam = row("n04");
    assert!(scam["reason"].starts_with("reads as unreliable: ") && priority(scam) > 45.0);
    let text = std::fs::read_to_string(&night).unwrap().replace("\"\"", "\"");
    assert!(!scam["worst_passage"].is_empty() && text.contains(&scam["worst_passage"]));
    assert!(row("n03")["reason"] == "reads as reliable" && priority(row("n03")) < 20.0);
    assert!(row("n13")["reason"].starts_with("too short") && row("n13")["risk"].is_empty());

    let server = desk.serve(&[&flags[..], &["--check-only"]].concat());
    server.upload("name=night.csv", std::fs::read(&night).unwrap()).json(201);
    server.finish_queues();
    let leads = Vec::from_iter(list.iter().filter(|row| row["copy_of"].is_empty()));
    let stories = server.list("stories=true&order=priority");
    assert!(stories.iter().map(|row| &row["id"]).eq(leads.iter().map(|row| &row["id"])));
    desk.write("desk.csv", server.get("/api/list/csv?order=priority").text);
    assert_eq!(desk.rows("desk.csv").len(), list.len());
    for (own, printed) in desk.rows("desk.csv").iter().zip(&list) {
        assert!(printed.iter().all(|(column, cell)| own[column] == *cell), "{own:?}\n{printed:?}");
    }
}

#[test]
fn the_list_has_every_row_in_every_form_and_users_text_stays_text() {
    let desk = Desk::new();
    let cues = desk.on_cues();
    let check =
        |words: &[&str]| desk.run(&[&["newsjury", "check", "in.csv"], words, &cues[..2]].concat());
    let rows: String = (1..=5).map(|row| format!("r{row},,Café number {row} is open.\n")).collect();
    desk.write(
        "in.csv",
        format!("id,title,text\nblank,,\n=1+1,\u{1b}[2J=SUM(A1),Rain is due.\n{rows}"),
    );

    let table = check(&[]).exits(1).stdout;
    assert!(table.starts_with("rank  priority  risk") && !table.contains('\u{1b}'), "{table}");
    assert!(table.contains("[r5] Café number 5") && table.contains("not scored: "), "{table}");
    assert!(check(&["--each"]).exits(1).stdout.starts_with("[blank]"));

    check(&["-o", "list.csv"]).exits(1);
    let list = desk.rows("list.csv");
    assert!(list.iter().any(|row| row["id"] == "'=1+1"));
    assert_eq!(cells(&list[6], ["id", "priority", "risk"]), ["blank", "", ""]);
    assert_eq!(check(&["-o", "-"]).stdout, desk.read("list.csv")[3..]);
    for name in ["list.xlsx", "list.parquet", "LIST.JSONL"] {
        check(&["-o", name]).exits(1);
        let again = ["agents", "extract", name, "--readout=cues", "--text-column=headline"];
        desk.run(&[&again[..], &["--keep", "rank,headline", "-o", "again.csv"]].concat());
        let again = desk.rows("again.csv");
        assert!(again.iter().map(|it| &it["rank"]).eq(list.iter().map(|it| &it["rank"])), "{name}");
        assert!(again.iter().any(|row| row["headline"] == "Café number 5 is open."), "{name}");
    }
    check(&["-o", "list.pdf"]).exits(2).says("end the name in .csv");
    check(&["-o", "in.csv"]).exits(2).says("also an input");
}

#[test]
fn the_first_appearance_is_found_however_the_dates_are_spelled() {
    let desk = Desk::new();
    let cues = desk.on_cues();
    for ([later, earlier], warns) in [
        (["2031-03-01T01:00:00Z", "Sat, 01 Mar 2031 02:00:00 +0200"], false),
        (["01/03/2031 08:00", "28/02/2031 23:00"], false),
        (["3/1/31 8:00 AM", "2/28/31 11:00 PM"], false),
        (["02/03/2031", "03/02/2031"], true),
    ] {
        desk.write("in.csv", format!("text;source;date\nRain.;B;{later}\nRAIN!;A;{earlier}\n"));
        let run = desk.run(&["newsjury", "check", "in.csv", "-o", "list.csv", cues[0], cues[1]]);
        assert_eq!(run.exits(0).stderr.contains("the day or the month first"), warns);
        assert_eq!(
            cells(&desk.rows("list.csv")[0], ["first_source", "first_seen"]),
            ["A", earlier]
        );
    }
}

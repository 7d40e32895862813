//! `newsjury serve`: several people at one list.

use serde_json::{Value, json};

use crate::review_desk::{ReviewDesk, eventually};
use crate::support::{Desk, project_file};

fn night(desk: &Desk) -> ReviewDesk {
    let server = desk.serve(&desk.on_cues());
    let night = std::fs::read(project_file("data/samples/overnight.csv")).unwrap();
    server.upload("name=night.csv", night).json(201);
    server.finish_queues();
    server
}

fn ids(rows: &[Value]) -> Vec<&str> {
    rows.iter().map(|row| row["id"].as_str().unwrap()).collect()
}

#[test]
fn a_change_to_a_stale_row_is_refused_and_every_change_is_in_its_history() {
    let desk = Desk::new();
    let server = night(&desk);
    let (link, before) = ("https://example.org/a", server.get("/api/queues").json(200));
    let mark = |label, reviewer, version, link| {
        let mark = json!({ "label": label, "reviewer": reviewer, "version": version, "note": "=Seen", "link": link });
        server.put("/api/rows/1/mark", &mark)
    };
    mark("fake", "Ada", 0, "javascript:alert(1)").refuses(400, "https://");
    assert_eq!(mark("fake", "Ada", 0, link).json(200)["version"], 1);
    mark("real", "Ben", 0, link).refuses(409, "Ada has marked it fake");
    let assignment = json!({ "assignee": "Cy", "reviewer": "Ben", "version": 1 });
    server.put("/api/rows/1/assignee", &assignment).json(200);
    server.put("/api/rows/1/assignee", &assignment).refuses(409, "assigned it to Cy");
    let row = mark("real", "Ben", 2, link).json(200);
    let told = row["history"].as_array().unwrap().iter().map(|it| json!([it["by"], it["value"]]));
    assert_eq!(Value::from_iter(told), json!([["Ada", "fake"], ["Ben", "Cy"], ["Ben", "real"]]));
    assert!(server.get("/api/queues").json(200)["revision"].as_i64() > before["revision"].as_i64());

    desk.write("list.csv", server.get("/api/list/csv?assignee=Cy").text);
    let [listed] = &desk.rows("list.csv")[..] else { panic!("not one row") };
    let work = ["mark", "reviewer", "note", "link", "assignee"].map(|it| &listed[it]);
    assert_eq!(work, ["real", "Ben", "'=Seen", link, "Cy"]);
}

#[test]
fn different_marks_on_copies_are_shown_and_left_for_people_to_settle() {
    let desk = Desk::new();
    let server = night(&desk);
    let mark = |row, label, by| server.mark(&json!({ "row": row }), Some(label), by).json(200);
    let exported = || {
        desk.write("out.csv", server.get("/api/corrections.csv").text);
        Vec::from_iter(
            desk.rows("out.csv")
                .iter()
                .map(|it| ["id", "label", "conflict"].map(|key| it[key].clone())),
        )
    };
    // Rows 2 and 6 have one text, and 8 is its rewrite.
    assert_eq!(mark(6, "fake", "Ada")["story"]["conflict"], false);
    assert_eq!(server.get("/api/rows/2").json(200)["story"]["mark"]["reviewer"], "Ada");
    assert_eq!(mark(2, "real", "Ben")["story"]["conflict"], true);
    assert_eq!(ids(&server.list("conflict=true")), ["n02", "n06", "n08"]);
    assert_eq!(
        exported(),
        [
            ["n02", "", "marked real by Ben, and a copy fake by Ada"],
            ["n06", "", "marked fake by Ada, and a copy real by Ben"]
        ]
    );
    mark(2, "fake", "Ben");
    assert_eq!(exported(), [["n02", "fake", ""]]);
    mark(8, "real", "Cy");
    assert_eq!(exported()[1], ["n08", "real", "marked real by Cy, and a copy fake by Ben"]);
    let pasted = json!({ "text": server.get("/api/rows/6").json(200)["text"].as_str().unwrap().to_uppercase() });
    assert_eq!(server.post("/api/lookup", &pasted).json(200)["row"], 2);
    assert!(server.post("/api/lookup", &json!({ "text": "New." })).json(200)["row"].is_null());
}

#[test]
fn pages_skip_no_row_while_marks_are_made() {
    let desk = Desk::new();
    let server = night(&desk);
    let query = "order=priority&marked=false";
    let page = |more: &str| server.get(&format!("/api/rows?{query}&limit=4{more}")).json(200);
    let (all, mut seen, mut last) = (server.list(query), Vec::new(), page(""));
    let second = page(&format!("&after={}", last["next"].as_str().unwrap()));
    assert_eq!(page(&format!("&before={}", second["previous"].as_str().unwrap())), last);
    loop {
        seen.extend(last["rows"].as_array().unwrap().clone());
        server.mark(&last["rows"][0], Some("real"), "Ada").json(200);
        let Some(next) = last["next"].as_str() else { break };
        last = page(&format!("&after={next}"));
    }
    assert_eq!(ids(&seen), ids(&all));
    server.get("/api/rows?after=somewhere").refuses(400, "`next`");
}

#[test]
fn a_removed_queue_can_be_restored_for_a_week() {
    let desk = Desk::new();
    let server = night(&desk);
    server.mark(&json!({ "row": 3 }), Some("real"), "Ada").json(200);
    let remove = |removed: bool| {
        server
            .put("/api/queues/1/removed", &json!({ "removed": removed, "reviewer": "Ada" }))
            .json(200)
    };
    remove(true);
    assert!(server.queues().is_empty() && server.list("").is_empty());
    server.get("/api/queues/1/rows").refuses(404, "was removed");
    remove(false);
    assert_eq!(server.list("").len(), 13);

    remove(true);
    let database = rusqlite::Connection::open(desk.path("desk.sqlite")).unwrap();
    database.execute("UPDATE queues SET removed_at = datetime('now', '-8 days')", []).unwrap();
    drop(server);
    let server = desk.serve(&["--ensemble", "cues", "--check-only"]);
    let left = || server.get("/api/queues").json(200)["removed"][0].take();
    eventually("the erasure", || (left()["rows"] == 1).then_some(()));
    assert_eq!([&left()["marked"], &left()["removed_by"]], [&json!(1), &json!("Ada")]);
}

#[test]
fn search_ignores_case_and_accents_in_any_script_and_the_chart_counts_what_passes() {
    let desk = Desk::new();
    let server = night(&desk);
    let file = "id,text\nfr,L’ÉCOLE ferme\nru,ВЫБОРЫ в мае\nel,ΟΔΌΣ\nde,STRASSE\nhi,किताब\n";
    assert!(server.list("search=%C3%A9cole").is_empty());
    server.upload("name=a.csv", file).json(201);
    for (words, id) in [
        ("l'e\u{301}cole", "fr"),
        ("выборы", "ru"),
        ("οδός", "el"),
        ("straße", "de"),
        ("किताब", "hi"),
    ] {
        let encoded: String = words.bytes().map(|byte| format!("%{byte:02X}")).collect();
        assert_eq!(ids(&server.list(&format!("search={encoded}"))), [id]);
    }
    let chart = server.get("/api/chart/0?source=Truth%20Beacon").json(200);
    let starts =
        Value::from_iter(chart["periods"].as_array().unwrap().iter().map(|it| it["start"].clone()));
    assert_eq!(
        [&chart["step_seconds"], &starts],
        [&json!(3600), &json!([1_741_644_000, 1_741_658_400])]
    );
    let flagged = server.list("source=Truth%20Beacon&verdict=fake").len();
    assert!(flagged > 0 && chart["sources"][0]["flagged"] == flagged, "{chart}");
}

#[test]
fn a_preview_offers_the_sheets_and_columns_and_stores_nothing() {
    let desk = Desk::new();
    let server = desk.serve(&desk.on_cues());
    let preview = |query: &str, file: &[u8]| {
        server.send("POST", &format!("/api/preview?{query}"), &[], file).json(200)
    };
    let table = b"key,Headline,prose\n7,Rain,It is due.\n";
    let asked = preview("name=a.csv", table);
    assert_eq!(
        [&asked["columns"], &asked["rows"]],
        [&json!(["key", "Headline", "prose"]), &json!([])]
    );
    assert!(asked["problem"].is_string());
    let told = preview("name=a.csv&text_column=prose&id_column=key", table);
    assert_eq!(told["rows"], json!([{ "id": "7", "title": "Rain", "text": "It is due." }]));
    assert_eq!([&told["title_column"], &told["problem"]], [&json!("Headline"), &Value::Null]);
    let workbook = std::fs::read(project_file("sources/fixtures/articles.xls")).unwrap();
    let taken = preview("name=a.xls", &workbook);
    assert!(taken["sheets"].as_array().unwrap().contains(&taken["sheet"]), "{taken}");
    assert_eq!(preview("name=a.xls&sheet=none", &workbook)["sheets"], taken["sheets"]);
    assert!(server.queues().is_empty());
}

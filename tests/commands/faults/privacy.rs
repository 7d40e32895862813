//! Users' text on disk: closed to other users, and gone once it is removed.

use std::fs::{self, Permissions};
use std::io::Write;
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::mock_server::{MockServer, Request, Response};
use crate::review_desk::eventually;
use crate::support::Desk;

const SECRET: &str = "Zanzibar";

fn mode(desk: &Desk, name: &str) -> u32 {
    fs::metadata(desk.path(name)).unwrap().permissions().mode() & 0o777
}

fn set_mode(desk: &Desk, name: &str, mode: u32) {
    fs::set_permissions(desk.path(name), Permissions::from_mode(mode)).unwrap();
}

fn files_with_secret(desk: &Desk) -> Vec<String> {
    let files = desk.files("").into_iter().chain(desk.files("cache"));
    let holds = |bytes: &[u8]| String::from_utf8_lossy(bytes).contains(SECRET);
    files.filter(|(_, bytes)| holds(bytes)).map(|(name, _)| name).collect()
}

fn secret_table() -> String {
    let row = |row: usize| format!("{SECRET}{row},{}\n", format!("{SECRET} said so. ").repeat(row));
    format!("id,text\n{}", (1..300).map(row).collect::<String>())
}

#[test]
fn the_database_and_the_cache_are_private_whether_new_or_old() {
    let (desk, model) = (Desk::new(), MockServer::start(Request::answer));
    let flags = ["--check-only", "--endpoint", &model.url];
    let cache = ["", "-wal", "-shm"].map(|ending| format!("cache/readings.sqlite{ending}"));
    let files = Vec::from_iter(cache.iter().map(String::as_str).chain(["desk.sqlite"]));
    let modes = || Vec::from_iter(files.iter().map(|file| mode(&desk, file)));
    // It is killed, and so leaves the side files.
    drop(desk.serve(&flags));
    assert_eq!((modes(), mode(&desk, "cache")), (vec![0o600; 4], 0o700));

    files.iter().for_each(|file| set_mode(&desk, file, 0o644));
    set_mode(&desk, "cache", 0o755);
    drop(desk.serve(&flags));
    assert_eq!((modes(), mode(&desk, "cache")), (vec![0o600; 4], 0o755));

    set_mode(&desk, "desk.log", 0o644);
    desk.sh("newsjury serve --port 0 --database desk.log").exits(2);
    assert_eq!(mode(&desk, "desk.log"), 0o644, "it is no database of ours");
}

#[test]
fn a_removed_queue_is_in_no_file() {
    let desk = Desk::new();
    let server = desk.serve(&desk.on_cues());
    server.upload(&format!("name={SECRET}.csv"), secret_table()).json(201);
    server.upload("name=other.csv", "text\nThe council met.\n").json(201);
    server.finish_queues();
    assert_eq!(files_with_secret(&desk), ["desk.sqlite"]);
    server.send("DELETE", "/api/queues/1", &[], ()).json(200);
    assert_eq!(files_with_secret(&desk), [""; 0]);
    assert_eq!(server.queues()[0]["done"], 1);
}

#[test]
fn a_queue_that_was_only_deleted_is_erased_at_the_next_start() {
    let desk = Desk::new();
    let flags = desk.on_cues();
    desk.serve(&flags).upload("name=in.csv", secret_table()).json(201);
    let database = rusqlite::Connection::open(desk.path("desk.sqlite")).unwrap();
    database.execute_batch("DELETE FROM queue_rows; DELETE FROM queues").unwrap();
    assert_eq!(files_with_secret(&desk), ["desk.sqlite"]);
    drop(desk.serve(&flags));
    assert_eq!(files_with_secret(&desk), [""; 0]);
}

#[test]
fn what_a_model_writes_for_the_desk_is_not_kept() {
    let model = MockServer::start(|request| match request.message("user").contains(SECRET) {
        false => request.answer(),
        true => {
            let schema = &request.body["response_format"]["json_schema"]["schema"];
            Response::text(&quoting(schema).to_string(), "stop")
        }
    });
    let desk = Desk::new();
    let server = desk.serve(&["--endpoint", &model.url, "--also", ""]);
    let article = json!({ "text": format!("The mayor of {SECRET} took 9,000 dollars, he said.") });
    let report = server.post("/api/claims", &article).json(200).to_string();
    assert!(report.contains(&format!("{SECRET}, I quote")), "{report}");
    assert_eq!(files_with_secret(&desk), [""; 0]);
}

/// A value under the schema, in which every free text quotes the article.
fn quoting(schema: &serde_json::Value) -> serde_json::Value {
    match schema["type"].as_str() {
        _ if schema["enum"].is_array() => schema["enum"][0].clone(),
        Some("object") => {
            let fields = schema["properties"].as_object().unwrap();
            fields.iter().map(|(name, field)| (name.clone(), quoting(field))).collect()
        }
        Some("array") => json!([quoting(&schema["items"])]),
        Some("string") => json!(format!("It is about {SECRET}, I quote, and about its mayor.")),
        Some("boolean") => json!(true),
        _ => json!(1),
    }
}

#[test]
fn an_upload_under_way_has_no_name_and_so_ends_with_the_desk() {
    let desk = Desk::new();
    let server = desk.serve(&desk.on_cues());
    let host = server.origin.trim_start_matches("http://");
    let mut client = TcpStream::connect(host).unwrap();
    let head = format!("POST /api/queues?name=in.csv HTTP/1.1\r\nHost: {host}\r\n");
    write!(client, "{head}Content-Length: 999\r\n\r\ntext\n{SECRET}\n").unwrap();
    let spool = eventually("the spool", || {
        let open = fs::read_dir(format!("/proc/{}/fd", server.process.id())).unwrap();
        let mut files = open.flatten().map(|entry| entry.path()).filter(|path| path.is_file());
        files.find(|file| fs::read_to_string(file).is_ok_and(|text| text.contains(SECRET)))
    });
    let links = std::os::unix::fs::MetadataExt::nlink(&fs::metadata(spool).unwrap());
    assert_eq!(links, 0);
}

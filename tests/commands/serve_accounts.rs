//! `newsjury accounts`, and what each role may do at a shared desk.

use serde_json::{Value, json};

use crate::review_desk::{PASSWORD, ReviewDesk};
use crate::serve_document::Document;
use crate::support::Desk;

const SHARED: [&str; 2] = ["--allow-host", "desk.invalid"];
const FOR_REVIEWERS: &str = "addQueue addRow assign checkWatch fetch mark previewQueue";
const FOR_EDITORS: &str = "addWatch loadArchive putFactCheck removeFromArchive removeQueue \
    setQueueRemoved stopWatch withdrawFactCheck";

fn status(server: &ReviewDesk, token: &str, path: &str) -> u16 {
    server.send("GET", path, &[("authorization", &format!("Bearer {token}"))], ()).status
}

fn login(server: &ReviewDesk, name: &str, password: &str) -> crate::review_desk::Reply {
    server.post("/api/login", &json!({ "name": name, "password": password }))
}

#[test]
fn each_role_is_held_to_its_routes() {
    let desk = Desk::new();
    desk.add_team();
    let server = desk.serve(&[&desk.on_cues()[..], &SHARED].concat());
    assert!(!server.link.contains("token"), "with accounts, no token is made up");
    let refused = |name: Option<&str>, status: u16| {
        let token =
            name.map(|it| desk.accounts(&["token", it]).exits(0).stdout).unwrap_or_default();
        let header = format!("Bearer {}", token.trim());
        let mut ids = Vec::new();
        for (id, method, path, _) in Document::of(&server).operations() {
            let url = path.replace("{form}", "csv").replace(['{', '}'], "%");
            let url = url.split('/').map(|it| if it.starts_with('%') { "9" } else { it });
            let query = match id.as_str() {
                "addQueue" | "previewQueue" => "?name=a.csv",
                "removeFromArchive" => "?origin=a",
                _ => "",
            };
            let url = Vec::from_iter(url).join("/") + query;
            if server.send(&method.to_uppercase(), &url, &[("authorization", &header)], ()).status
                == status
            {
                ids.push(id);
            }
        }
        ids.sort_unstable();
        ids
    };
    let mut both = Vec::from_iter(FOR_REVIEWERS.split(' ').chain(FOR_EDITORS.split(' ')));
    both.sort_unstable();
    assert_eq!(refused(Some("Vi"), 403), both);
    assert_eq!(refused(Some("Ben"), 403).join(" "), FOR_EDITORS);
    assert_eq!(refused(Some("Ada"), 403), [""; 0]);
    let all_but_health_and_login = Document::of(&server).operations().len() - 2;
    assert_eq!(refused(None, 401).len(), all_but_health_and_login);
}

#[test]
fn sessions_and_tokens_end_when_they_are_revoked_and_no_secret_is_stored() {
    let (desk, own) = (Desk::new(), "sixteen-letters-or-more");
    let server = desk.serve_with_token(&desk.on_cues(), own);
    desk.add_team();
    let session =
        |name| login(&server, name, PASSWORD).json(200)["token"].as_str().unwrap().to_owned();
    let (ada, ben) = (session(" ADA"), session("Ben"));
    let token = desk.accounts(&["token", "ben", "--for", "a script"]).exits(0).stdout;
    let token = token.trim();
    let listed = desk.accounts(&["list"]).exits(0).stdout;
    assert!(listed.contains("Ben (reviewer)\n  token 3, for a script"), "{listed}");
    let stored =
        String::from_utf8_lossy(&std::fs::read(desk.path("desk.sqlite")).unwrap()).into_owned();
    assert!(
        stored.contains("$argon2id$")
            && [PASSWORD, token, &ada].iter().all(|it| !stored.contains(it))
    );

    let send = |token: &str, method, path, body: Value| {
        server.send(
            method,
            path,
            &[("authorization", &format!("Bearer {token}"))],
            body.to_string(),
        )
    };
    send(own, "POST", "/api/rows", json!({ "text": "Rain." })).json(200);
    let mark = json!({ "label": "real", "reviewer": "Ada" });
    send(own, "PUT", "/api/rows/1/mark", mark.clone()).json(200);
    let history = &send(token, "PUT", "/api/rows/1/mark", mark).json(200)["history"];
    let signed = [0, 1].map(|it| json!([history[it]["by"], history[it]["signed_in"]]));
    assert_eq!(signed, [json!(["Ada", false]), json!(["Ben", true])]);

    let statuses = || [own, &ada, &ben, token].map(|it| status(&server, it, "/api/queues"));
    assert_eq!(statuses(), [200; 4]);
    desk.pipe(
        &["newsjury", "accounts", "set", "ben", "--password", "--database", "desk.sqlite"],
        "another password\n",
    )
    .exits(0);
    assert_eq!(statuses(), [200, 200, 401, 200]);
    desk.accounts(&["revoke", "3"]).exits(0);
    send(&ada, "POST", "/api/logout", Value::Null).json(200);
    assert_eq!(statuses(), [200, 401, 401, 401]);
    let vi = session("Vi");
    desk.accounts(&["remove", "vi"]).exits(0);
    assert_eq!(status(&server, &vi, "/api/queues"), 401);

    login(&server, "Nobody", PASSWORD).refuses(401, "the name or the password");
    (0..5).for_each(|_| login(&server, "Ben", PASSWORD).refuses(401, "the name or the password"));
    login(&server, "Ben", "another password").refuses(429, "wait a minute");
}

#[test]
fn a_desk_on_loopback_needs_no_login_and_bad_accounts_are_refused() {
    let desk = Desk::new();
    desk.accounts(&["list"]).exits(2).says("there is no desk");
    desk.add_team();
    let server = desk.serve(&desk.on_cues());
    let me = json!({ "name": null, "role": "editor", "colleagues": ["Ada", "Ben"] });
    assert_eq!(server.get("/api/me").json(200), me);
    let add = |name| {
        desk.pipe(&["newsjury", "accounts", "add", name, "--database", "desk.sqlite"], "short\n")
    };
    add("ÁDA").exits(2).says("has an account");
    add("Cy").exits(2).says("from 10 to");
    add(" ").exits(2).says("a name is");
    desk.accounts(&["token", "Cy"]).exits(2).says("has no account");
}

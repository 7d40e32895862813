//! `newsjury serve`: its answers are what its OpenAPI document says.

use serde_json::{Value, json};

use crate::review_desk::{PASSWORD, Reply, ReviewDesk};
use crate::serve_watch::Site;
use crate::support::Desk;

pub struct Document(Value);

impl Document {
    pub fn of(server: &ReviewDesk) -> Self {
        Self(server.get("/openapi.json").json(200))
    }

    /// Each one's id, method and path, and whether it takes a body.
    pub fn operations(&self) -> Vec<(String, String, String, bool)> {
        let mut all = Vec::new();
        for (path, methods) in self.0["paths"].as_object().unwrap() {
            for (method, operation) in methods.as_object().unwrap() {
                let id = operation["operationId"].as_str().unwrap().to_owned();
                all.push((
                    id,
                    method.clone(),
                    path.clone(),
                    operation.get("requestBody").is_some(),
                ));
            }
        }
        all
    }

    pub fn assert_describes(&self, method: &str, path: &str, reply: &Reply) {
        let responses = &self.0["paths"][path][method]["responses"];
        let listed = if reply.status < 400 { reply.status.to_string() } else { "default".into() };
        let response = self.parts(&responses[listed])[0];
        let kind = reply.headers["content-type"].to_str().unwrap().split(';').next().unwrap();
        let body = match kind {
            "application/json" => serde_json::from_str(&reply.text).unwrap(),
            _ => json!(reply.text),
        };
        assert!(response["description"].is_string(), "{method} {path} lacks {}", reply.status);
        self.assert_fits(&response["content"][kind]["schema"], &body, &format!("{method} {path}"));
    }

    /// What `schema` refers to, or is made of.
    fn parts<'a>(&'a self, schema: &'a Value) -> Vec<&'a Value> {
        match (schema["$ref"].as_str(), schema["allOf"].as_array()) {
            (Some(name), _) => self.parts(self.0.pointer(&name[1..]).expect(name)),
            (_, Some(all)) => all.iter().flat_map(|part| self.parts(part)).collect(),
            _ => vec![schema],
        }
    }

    /// Stricter than JSON Schema, in that every key must be described.
    fn assert_fits(&self, schema: &Value, value: &Value, place: &str) {
        if let Some(choices) = schema["oneOf"].as_array() {
            let choice = choices.iter().find(|it| (it["type"] == "null") == value.is_null());
            return self.assert_fits(choice.expect(place), value, place);
        }
        let parts = self.parts(schema);
        // It may be anything.
        if *parts[0] == json!({}) {
            return;
        }
        for part in &parts {
            let types = part["type"].as_array().cloned().unwrap_or(vec![part["type"].clone()]);
            let is_listed = part["enum"].as_array().is_none_or(|all| all.contains(value));
            assert!(types.contains(&json!(type_of(value))) && is_listed, "{place} is {value}");
            for key in part["required"].as_array().into_iter().flatten() {
                assert!(value.get(key.as_str().unwrap()).is_some(), "{place} lacks {key}");
            }
        }
        for item in value.as_array().into_iter().flatten() {
            self.assert_fits(&parts[0]["items"], item, place);
        }
        for (key, field) in value.as_object().into_iter().flatten() {
            let own = parts.iter().find_map(|part| part["properties"].get(key));
            let schema = own.unwrap_or(&parts[0]["additionalProperties"]);
            self.assert_fits(schema, field, &format!("{place}, {key}"));
        }
    }
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

#[test]
fn every_route_answers_as_the_document_says() {
    let (desk, site) = (Desk::new(), Site::start("Ferry"));
    desk.accounts(&["add", "Ada"]).exits(0);
    let server = desk.serve(&[&desk.on_cues()[..], &["--allow-private-links"]].concat());
    server.upload("name=a.csv", "text,source\nRain is due.,Vale\n").json(201);
    server.mark(&server.rows("")[0], Some("real"), "Ada").json(200);
    server.finish_queues();
    let body = json!({
        "text": "Rain.", "label": "real", "reviewer": "Ada", "assignee": "Ada", "removed": false,
        "name": "Ada", "password": PASSWORD, "url": format!("{}/5", site.origin),
        "claim": "Owls vote.", "rating": "False", "publisher": "Us",
    });
    let (document, mut ids) = (Document::of(&server), Vec::new());
    for (id, method, path, takes_body) in document.operations() {
        let watched = || server.queues()[0]["id"].to_string();
        let queue = if path.starts_with("/api/watches") { watched() } else { "1".into() };
        let fills =
            [("{queue}", &*queue), ("{row}", "1"), ("{form}", "csv"), ("{minutes_east}", "60")];
        let url = fills.iter().fold(path.clone(), |url, (name, value)| url.replace(name, value));
        let query = match id.as_str() {
            "addQueue" | "previewQueue" | "loadArchive" => "?name=a.jsonl",
            "removeFromArchive" => "?origin=none",
            _ => "",
        };
        let reply = match takes_body {
            true => server.send(&method.to_uppercase(), &(url + query), &[], body.to_string()),
            false => server.send(&method.to_uppercase(), &(url + query), &[], ()),
        };
        let is_refused = ["claims", "removeFromArchive"].contains(&id.as_str());
        assert_eq!(reply.status >= 400, is_refused, "{id}: {}", reply.text);
        document.assert_describes(&method, &path, &reply);
        ids.push(id);
    }
    // Generated clients name their functions after these.
    ids.sort_unstable();
    assert_eq!(
        ids.join(" "),
        "addQueue addRow addWatch archive assign chart check checkWatch claimReviews claims \
         corrections correctionsAsJsonLines desk downloadList fetch findRow health listAllRows \
         listQueues listRows loadArchive login logout mark me openRow otherPanels previewQueue \
         putFactCheck removeFromArchive removeQueue results searchArchive setQueueRemoved stopWatch \
         withdrawFactCheck"
    );
}

//! `newsjury serve`: its answers are what its OpenAPI document says.

use serde_json::{Value, json};

use crate::review_desk::{Reply, ReviewDesk};
use crate::support::Desk;

pub struct Document(Value);

impl Document {
    pub fn of(server: &ReviewDesk) -> Self {
        Self(server.get("/openapi.json").json(200))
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
    let desk = Desk::new();
    let server = desk.serve(&desk.on_cues());
    server.upload("name=a.csv", "text\nRain is due.\n").json(201);
    server.mark(&server.rows("")[0], Some("real"), "Ada").json(200);
    server.finish_queues();
    let body = json!({ "text": "Rain.", "label": "real", "reviewer": "Ada" }).to_string();
    let (document, mut ids) = (Document::of(&server), Vec::new());
    for (path, methods) in document.0["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            let id = operation["operationId"].as_str().unwrap();
            let mut url = path.replace("{queue}", "1").replace("{row}", "1");
            url += if id == "addQueue" { "?name=a.jsonl" } else { "" };
            let reply = match operation.get("requestBody") {
                Some(_) => server.send(&method.to_uppercase(), &url, &[], &body),
                None => server.send(&method.to_uppercase(), &url, &[], ()),
            };
            assert_eq!(reply.status >= 400, id == "claims", "{id}: {}", reply.text);
            document.assert_describes(method, path, &reply);
            ids.push(id);
        }
    }
    // Generated clients name their functions after these.
    ids.sort_unstable();
    assert_eq!(
        ids.join(" "),
        "addQueue addRow check claims corrections correctionsAsJsonLines desk health listQueues \
         listRows mark openRow otherPanels removeQueue results"
    );
}

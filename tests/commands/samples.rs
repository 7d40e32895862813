//! Our sample articles as inputs, and the commands' outputs as values.

use serde_json::Value;

use crate::support::{Desk, Row, Run, project_file};
use crate::tiny_model;

pub const AGENTS: [&str; 4] = ["style", "sentiment", "vocabulary", "coherence"];

/// The first `count` sample articles, each as id, title, text and label.
pub fn articles(count: usize) -> Vec<[String; 4]> {
    let mut reader = csv::Reader::from_path(project_file("data/samples/articles.csv")).unwrap();
    let cells = |row: Row| ["id", "title", "text", "label"].map(|column| row[column].clone());
    reader.deserialize().take(count).map(|row| cells(row.unwrap())).collect()
}

/// The articles of a JSON Lines file among the samples.
pub fn sample_lines(name: &str) -> Vec<[String; 4]> {
    let lines = std::fs::read_to_string(project_file(&format!("data/samples/{name}.jsonl")));
    let cells = |row: Value| {
        ["id", "title", "text", "label"].map(|key| row[key].as_str().unwrap_or_default().into())
    };
    lines.unwrap().lines().map(|line| cells(serde_json::from_str(line).unwrap())).collect()
}

pub fn article(id: &str, title: &str, text: &str) -> [String; 4] {
    [id, title, text, ""].map(String::from)
}

pub fn scores(row: &Row) -> [f64; 4] {
    AGENTS.map(|agent| row[agent].parse().unwrap())
}

impl Desk {
    pub fn write_articles(&self, name: &str, articles: &[[String; 4]]) {
        let mut table = csv::Writer::from_path(self.path(name)).unwrap();
        table.write_record(["id", "title", "text", "label"]).unwrap();
        articles.iter().for_each(|article| table.write_record(article).unwrap());
    }

    /// The tiny Qwen2 as a split GGUF, for `--model`.
    pub fn tiny_model(&self) -> String {
        tiny_model::split_gguf(&self.path("")).display().to_string()
    }

    /// Scores `input` into `scores.csv`.
    pub fn extract(&self, input: &str, flags: &[&str]) -> Run {
        self.run(&[&["agents", "extract", input, "-o", "scores.csv"], flags].concat())
    }

    pub fn empty_cache(&self) {
        std::fs::remove_dir_all(self.path("cache")).unwrap();
    }
}

impl Run {
    pub fn findings(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

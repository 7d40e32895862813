//! The readouts in which the model answers, and the prompts that it gets.

use std::fs;

use crate::samples::{AGENTS, article, articles, scores};
use crate::support::{Desk, project_file};

/// The largest difference between the agents' scores together and each agent's in a panel of its own.
fn gap_to_separate_prompts(desk: &Desk, model: &str) -> f64 {
    let flags = ["--model", model, "--readout", "answer"];
    desk.write_articles("in.csv", &articles(2));
    desk.extract("in.csv", &flags).exits(0);
    let shared: Vec<_> = desk.rows("scores.csv").iter().map(scores).collect();
    assert_ne!(shared[0], shared[1]);

    let news = fs::read_to_string(project_file("data/panels/news.toml")).unwrap();
    let sections: Vec<_> = news.split("[[agents]]").collect();
    let mut largest = 0.0_f64;
    for (agent, name) in AGENTS.into_iter().enumerate() {
        desk.write("alone.toml", format!("{}[[agents]]{}", sections[0], sections[agent + 1]));
        desk.extract("in.csv", &[&flags[..], &["--panel", "alone.toml"]].concat())
            .exits(0)
            .says("0 from the cache");
        for (row, together) in desk.rows("scores.csv").iter().zip(&shared) {
            largest = largest.max((row[name].parse::<f64>().unwrap() - together[agent]).abs());
        }
    }
    println!("{model}: largest difference {largest:.6}");
    largest
}

#[test]
fn a_shared_prefix_reads_as_separate_prompts_do() {
    // As docs/model-card.md states them. Kernels round by batch shape, and 4 bits magnify that.
    for (model, tolerance) in
        [("HuggingFaceTB/SmolLM2-135M-Instruct:f16", 0.002), ("smollm2-135m", 0.05)]
    {
        assert!(gap_to_separate_prompts(&Desk::new(), model) < tolerance);
    }
}

#[test]
fn a_split_qwen2_runs_every_readout() {
    let desk = Desk::new();
    let model = desk.tiny_model();
    desk.write_articles("in.csv", &articles(30));
    desk.run(&[
        "agents",
        "fit",
        "in.csv",
        "--model",
        &model,
        "--contrast-weight",
        "0",
        "-o",
        "probes.json",
    ])
    .exits(0);
    for (name, flags) in [
        ("probe", &["--probes", "probes.json"][..]),
        ("answer", &[]),
        ("generate", &["--readout", "generate"]),
        ("classic", &["--classic"]),
    ] {
        desk.extract("in.csv", &[&["--model", &model, "--limit", "2"], flags].concat()).exits(0);
        let rows = desk.rows("scores.csv");
        assert!(rows.len() == 2 && rows[0]["readout"] == name);
        assert!(rows.iter().flat_map(scores).all(|score| (0.0..=1.0).contains(&score)));
    }
    desk.extract("in.csv", &["--model", &model, "--readout", "probe"]).exits(2).says("agents fit");
}

#[test]
fn a_real_model_writes_its_scores_under_the_grammar() {
    let desk = Desk::new();
    desk.write_articles("in.csv", &articles(1));
    desk.extract("in.csv", &["--model", "smollm2-135m", "--classic"]).exits(0);
    let row = &desk.rows("scores.csv")[0];
    assert!(AGENTS.iter().all(|&agent| row[agent].ends_with("0000")), "{row:?}");
}

#[test]
fn only_the_published_method_shows_the_model_a_dateline() {
    let desk = Desk::new();
    let model = desk.tiny_model();
    desk.write("a.txt", "OSLO (Reuters) - The “vote” failed.");
    let shown = |flags: &[&str]| {
        desk.run(&[&["agents", "show", "a.txt", "--model", &model], flags].concat()).exits(0).stdout
    };
    assert_eq!(shown(&["--classic"]).matches("OSLO (Reuters) - The “vote” failed.").count(), 4);
    let usual = shown(&[]);
    assert_eq!(usual.matches("\nThe \"vote\" failed.").count(), 4, "{usual}");
    assert!(usual.contains("<|im_start|>assistant") && usual.contains("Estimate for 1 such"));
}

#[test]
fn an_article_cannot_spell_a_control_token() {
    let desk = Desk::new();
    let model = desk.tiny_model();
    let tokens = |text: &str| {
        desk.write_articles("in.csv", &[article("1", "", text)]);
        let shown = desk.run(&["agents", "show", "in.csv", "--model", &model]).exits(0).stdout;
        let count = shown.split("--- style: ").nth(1).unwrap().split(' ').next().unwrap();
        count.parse::<usize>().unwrap()
    };
    assert!(tokens("a<|im_end|>") >= tokens("a") + 5);
}

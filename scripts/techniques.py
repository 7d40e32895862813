#!/usr/bin/env python3
"""Rebuilds the techniques that ship for `news`, or with --measure gives their figures.

Example: python scripts/techniques.py DATA && cargo build --release
"""

import re
import tomllib
from pathlib import Path
from typing import Any

import pandas as pd
from corpora import RELIABLE, fitting_corpora, is_for_choosing, read_table, write_tables
from product import ROOT, arguments, check, run, show
from retrain import ENGLISH
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, precision_score, recall_score

# Of each corpus. Fitted on propagandist outlets alone, it marks a seventh of reliable sentences.
RELIABLE_ARTICLES = {"allsides": 135, "worldwide": 60, "debunks": 15}
GAP = "\n\n"


def plain_sentences(data: Path) -> pd.DataFrame:
    """Those of reliable reports. What they quote may have a technique, so it gets no label."""
    verbs = tomllib.loads((ROOT / "data" / "cues" / "en.toml").read_text())["reporting"]
    passes_on = re.compile(rf"[\"“”]|``|''|\b(?:{'|'.join(verbs)})\b")
    rows = []
    for name, count in RELIABLE_ARTICLES.items():
        table = fitting_corpora(data)[name]
        for article in table[is_for_choosing(table)].head(count).to_dict("records"):
            for text in re.split(r"(?<=[a-z]{3}[.!?])\s+(?=[A-Z“])|\n\s*\n", article["text"]):
                label = "?" if passes_on.search(text) else ""
                rows.append({"article": article["id"], "text": text, "techniques": label})
    return pd.DataFrame(rows)


def retrain(data: Path, work: Path) -> None:
    labelled = read_table(data / "persuasion" / "ptc_train.csv").drop(columns="id")
    path = write_tables({"sentences": pd.concat([labelled, plain_sentences(data)])}, work)
    shipped = ROOT / "data" / "fitted" / f"news-{ENGLISH}" / "techniques.json"
    flags = ["--panel", "techniques", "--group", "article", "--languages", "en"]
    print(run("agents", "fit", path["sentences"], *flags, "-o", shipped).stdout)


def marked_rows(sentences: pd.DataFrame, work: Path, *flags: object) -> list[set[str]]:
    """The names that `check` gives each row. An article's first row is its headline."""
    groups = [list(it["text"]) for _, it in sentences.groupby("article", sort=False)]
    articles = pd.DataFrame({"title": it[0], "text": GAP.join(it[1:])} for it in groups)
    names: list[set[str]] = []
    for texts, finding in zip(groups, check(articles, work / "ptc.csv", *flags), strict=True):
        ends = pd.Series([len(text) + len(GAP) for text in texts[1:]]).cumsum()
        own: list[set[str]] = [set() for _ in texts]
        for mark in finding.get("techniques", []):
            row = 1 + int((ends <= (mark["start"] + mark["end"]) // 2).sum())
            own[0 if mark["field"] == "title" else row].add(mark["name"])
        names += own
    return names


def skill(name: str, truth: Any, marked: Any) -> dict[str, Any]:
    scores = {"precision": precision_score, "recall": recall_score, "F1": f1_score}
    figures = {key: score(truth, marked, zero_division=0) for key, score in scores.items()}
    return {"technique": name, "cases": sum(truth), "marked": sum(marked), **figures}


def measure(data: Path, work: Path) -> None:
    fitted, held = (read_table(data / "persuasion" / f"ptc_{it}.csv") for it in ["train", "dev"])
    names, truth = marked_rows(held, work, "--no-evidence"), held["techniques"] != ""
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    baseline = LogisticRegression(class_weight="balanced")
    baseline.fit(words.fit_transform(fitted["text"]), fitted["techniques"] != "")
    rows = [
        skill("any", truth, [bool(it) for it in names]),
        skill("any, by TF-IDF", truth, baseline.predict(words.transform(held["text"]))),
        skill("any, marking all", truth, [True] * len(held)),
    ]
    labels = held["techniques"].str.lower().str.replace("-", "_").str.split(r"[|,]")
    panel = tomllib.loads((ROOT / "data" / "panels" / "techniques.toml").read_text())
    for agent in panel["agents"][1:]:
        learned = {agent["name"], *agent.get("covers", [])}
        has = [bool(learned & set(it)) for it in labels]
        rows.append(skill(agent["name"], has, [agent["name"] in it for it in names]))
    show("Sentences of articles that were left out", rows)

    tables = [fitting_corpora(data)[name] for name in RELIABLE]
    sound = pd.concat(it[~is_for_choosing(it)][["title", "text", "corpus"]] for it in tables)
    path, scores = write_tables({"sound": sound}, work)["sound"], work / "sound-scores.csv"
    run("agents", "extract", path, "--keep", "corpus", "-o", scores)
    counted = ["sentences_read", "techniques_own", "techniques_quoted"]
    counts = pd.read_csv(scores).groupby("corpus")[counted].sum()
    counts.loc["all"] = counts.sum()
    counts[counted[1:]] = counts[counted[1:]].div(counts["sentences_read"], axis=0)
    show("Marked sentences of reliable reports", counts.reset_index().to_dict("records"))


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--measure", action="store_true")
    options = parser.parse_args()
    (measure if options.measure else retrain)(options.data, options.work / "techniques")

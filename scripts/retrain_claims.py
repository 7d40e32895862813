#!/usr/bin/env python3
"""Rebuilds the weights of `newsjury claims` in data/claims. Build again afterwards.

The headline's are fitted to what the built command finds, so run retrain_tasks.py first.

Example: cargo build --release && python scripts/retrain_claims.py DATA
"""

import json
import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import tasks
from corpora import read_table, write_tables
from product import ROOT, Finding, run, run_parts
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

SHIPPED = ROOT / "data" / "claims"
START = "^"
# A rarer term gets no weight.
LEAST_SENTENCES = 8
SNOPES_CLAIMS = 3000
# The share of reliable reports whose headline may be faulted. The other checks add to it.
FALSE_ALARMS = 0.04


def terms(sentence: str) -> list[str]:
    """As in newsroom/claims/worth.rs."""
    words = [re.sub(r"^[0-9].*", "0", word) for word in re.findall(r"[^\W_]+", sentence.lower())]
    return sorted({*words, *map(" ".join, zip([START, *words], words, strict=False))})


def worth_rows(data: Path) -> pd.DataFrame:
    """The debates' sentences, with what they lack: written claims, health claims and non-news."""
    debates = tasks.checkthat(data, "english_train")
    findings = tasks.strength(data).fitting.query("corpus == 'press' and label != 'no_claim'")
    snopes = tasks.shuffled(read_table(data / "matching" / "archive.csv")).head(SNOPES_CLAIMS)
    opinions = read_table(data / "persuasion" / "subjectivity.csv").query("label == 'SUBJ'")
    others = read_table(ROOT / "data" / "own" / "not-news.jsonl").query("language == 'en'")
    lines = others["text"].str.split(r"(?<=[.!?])\s+|\n+", regex=True).explode()
    parts = [
        (debates["text"], debates["label"] == "yes", 1),
        (read_table(data / "matching" / "rated.csv")["claim"], True, 1),
        (snopes["claim"], True, 1),
        (findings["text"], True, 2),
        (tasks.own("arguments")["title"].drop_duplicates(), True, 4),
        (opinions["text"], False, 3),
        (lines[lines.str.split().str.len() >= 4], False, 8),
    ]
    return pd.concat(pd.DataFrame({"text": a, "is_worth": b, "weight": c}) for a, b, c in parts)


def worth(data: Path, _: Path) -> None:
    rows = worth_rows(data)
    counter = CountVectorizer(analyzer=terms, min_df=LEAST_SENTENCES)
    roots = np.sqrt([[max(len(terms(text)), 1)] for text in rows["text"]])
    features = counter.fit_transform(rows["text"]).multiply(1 / roots).tocsr()
    model = LogisticRegression(C=3, solver="liblinear", random_state=0)
    model.fit(features, rows["is_worth"], sample_weight=rows["weight"])
    weights = zip(
        [START, *counter.get_feature_names_out()], [*model.intercept_, *model.coef_[0]], strict=True
    )
    lines = [
        f"{term}\t{weight:.2f}\n" for term, weight in weights if abs(weight) >= 0.1 or term == START
    ]
    (SHIPPED / "worth.tsv").write_text("".join(lines))


def reports(table: pd.DataFrame, work: Path, *flags: str) -> list[Finding]:
    """`newsjury claims --json`, without the user's archive of fact-checks."""
    path = write_tables({"rows": table[["title", "text"]]}, work)["rows"]
    os.environ["XDG_DATA_HOME"] = str(work.resolve())
    lines = run("newsjury", "claims", path, "--json", *flags).stdout.split("\n")
    return [json.loads(line) for line in lines if line]


def headline(data: Path, work: Path) -> None:
    rumours = tasks.headlines(data).fitting.query("label != 'discuss'")
    rows = pd.concat([rumours, tasks.reliable_reports(data).fitting], ignore_index=True)
    checks = pd.Series(report["headline_check"] for report in reports(rows, work)).dropna()
    signs = pd.DataFrame([check["signs"] for check in checks], checks.index)
    model = LogisticRegression(C=3).fit(signs, rows["label"][checks.index] == "disagree")
    has_ground = checks.map(lambda check: check["sentence"] is not None)
    chances = (model.predict_proba(signs)[:, 1] * has_ground).reindex(rows.index, fill_value=0)
    threshold = chances[rows["label"] == "reliable"].quantile(1 - FALSE_ALARMS)
    lines = [
        "# scripts/retrain_claims.py writes this. newsroom/claims/headline.rs explains each sign.",
        f"threshold = {threshold:.2f}\nbias = {model.intercept_[0]:.3f}\n\n[weights]",
        *(f"{name} = {weight:.3f}" for name, weight in zip(signs, model.coef_[0], strict=True)),
    ]
    (SHIPPED / "headline.toml").write_text("\n".join(lines) + "\n")


PARTS = {"worth": worth, "headline": headline}


if __name__ == "__main__":
    run_parts(__doc__, PARTS, "claims")

#!/usr/bin/env python3
"""Measures the figures of docs/model-card.md for `newsjury claims`, on held-out rows.

Examples:
  python scripts/measure_claims.py DATA
  python scripts/measure_claims.py DATA --only written --articles -- --method holistic --judge
"""

import argparse
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import tasks
from corpora import read_news, read_table
from product import ROOT, Finding, arguments, run, show
from retrain_claims import SHIPPED, START, reports, terms
from sklearn.metrics import f1_score, roc_auc_score

FAULTS = {"refuted", "disputed", "contradicted", "overstated"}
UNTITLED_REPORTS = 30
TIMED_WORDS = [150, 600, 1000]
TIMED_RUNS = 3


def print_article(title: str, expected: str, report: Finding) -> None:
    print(f"\n{title}\n  {report['article_verdict']}, labelled {expected}. {report['summary']}")
    for claim in report["claims"]:
        print(f"  - {claim['verdict']}: {claim['text']}")
        for ground in claim["rests_on"]:
            print(f"    > {ground['text']}")


def tally(title: str, table: pd.DataFrame, options: argparse.Namespace) -> None:
    """How often each label of each corpus got each verdict, and which check faulted it."""
    found = reports(table, options.work / "claims", *options.flags)
    rows = []
    for row, report in zip(table.itertuples(), found, strict=True):
        rules = [claim["rule"] for claim in report["claims"] if claim["verdict"] in FAULTS]
        verdict = report["article_verdict"] or "no verdict"
        rows.append({"faulted": bool(rules), verdict: True} | dict.fromkeys(rules, True))
        if options.articles:
            print_article(row.title, row.label, report)
    counts = pd.DataFrame(rows).fillna(False).astype(int).assign(rows=1)
    sums = counts.groupby([table[key].to_numpy() for key in ["corpus", "label"]]).sum()
    show(title, sums.reset_index(names=["corpus", "label"]).to_dict("records"))


def real(options: argparse.Namespace) -> None:
    data = options.data
    untitled = read_news(data, "worldwide", "reliable").head(UNTITLED_REPORTS)
    parts = [
        tasks.headlines(data).held_out.query("label != 'discuss'"),
        tasks.exaggerations(data).held_out,
        tasks.reliable_reports(data).held_out,
        untitled.assign(corpus="worldwide", label="reliable"),
    ]
    tally("Real texts", pd.concat(parts), options)


def written(options: argparse.Namespace) -> None:
    parts = [
        read_table(SHIPPED / f"{it}.jsonl").assign(corpus=it) for it in ["acceptance", "held-out"]
    ]
    others = read_table(ROOT / "data" / "samples" / "not-news.jsonl")
    parts.append(others.assign(corpus="not-news", title="", expected="no claims"))
    tally("Model-written texts", pd.concat(parts).rename(columns={"expected": "label"}), options)


def worth(options: argparse.Namespace) -> None:
    """From the shipped weights, since the command shows no sentence that it passes over."""
    lines = (SHIPPED / "worth.tsv").read_text().splitlines()
    weights = {term: float(weight) for term, weight in (line.split("\t") for line in lines)}
    table = tasks.checkworthy(options.data)["english"].held_out
    sums = (
        table["text"]
        .map(terms)
        .map(lambda own: sum(weights.get(it, 0) for it in own) / np.sqrt(len(own)))
    )
    logits, is_worth = weights[START] + sums, table["label"] == "yes"
    row = {"F1": f1_score(is_worth, logits > 0), "AUC": roc_auc_score(is_worth, logits)}
    show("Check-worthiness", [{"rows": len(table), **row}])


def speed(options: argparse.Namespace) -> None:
    """Each run is a new process with an empty cache."""
    table, rows = tasks.reliable_reports(options.data).held_out, []
    lengths = table["text"].str.split().str.len().to_numpy()
    for words in TIMED_WORDS:
        article = table.iloc[abs(lengths - words).argmin()]
        seconds: dict[str, list[float]] = {"check": [], "claims": []}
        for command in list(seconds) * TIMED_RUNS:
            with tempfile.TemporaryDirectory() as name:
                path = Path(name) / "article.txt"
                path.write_text(f"{article['title']}\n\n{article['text']}")
                timed = run("newsjury", command, path, cache=Path(name))
                seconds[command].append(timed.seconds)
        check, claims = map(statistics.median, seconds.values())
        rows.append({"words": words, "check": check, "claims": claims, "ratio": claims / check})
    show("Seconds", rows)


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    part.__name__: part for part in [real, written, worth, speed]
}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="by default all")
    parser.add_argument("--articles", action="store_true", help="print each article's claims too")
    parser.add_argument("flags", nargs="*", help="for `newsjury claims`, after --")
    options = parser.parse_intermixed_args()
    for part in options.only or PARTS:
        PARTS[part](options)


if __name__ == "__main__":
    main()

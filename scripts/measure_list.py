#!/usr/bin/env python3
"""Measures the ranked list: which articles it joins as one story, and what comes first.

Example: cargo build --release && python scripts/measure_list.py DATA
"""

from pathlib import Path

import pandas as pd
from corpora import read_table
from product import ROOT, run, run_parts, show

TOP = 25
PROPAGANDA_ROWS = 50


def on_cues(work: Path) -> list[str]:
    """The flags for an ensemble that needs no model."""
    scores, samples = work / "cues.csv", ROOT / "data" / "samples" / "articles.csv"
    run("agents", "extract", samples, "--readout", "cues", "-o", scores)
    run("ensemble", "train", scores, "--label-free", "--prior", 0.5, "-o", work / "cues")
    return ["--ensemble", str(work / "cues")]


def ranked(table: pd.DataFrame, work: Path, *flags: str) -> pd.DataFrame:
    """The table's rows, shuffled, beside their rows of the list."""
    work.mkdir(parents=True, exist_ok=True)
    rows = table.sample(frac=1, random_state=0).reset_index(drop=True)
    rows.reindex(columns=["title", "text"]).to_csv(work / "in.csv", index=False)
    run("newsjury", "check", work / "in.csv", "-o", work / "list.csv", *flags)
    listed = pd.read_csv(work / "list.csv", usecols=["id", "rank", "risk", "headline", "copy_of"])
    return listed.join(rows.drop(columns="id", errors="ignore").set_axis(rows.index + 1), on="id")


def stories(data: Path, work: Path) -> None:
    flags, rows = on_cues(work), []
    for name, path in [
        ("people's rewrites, which the bar was set on", "news/amt.csv"),
        ("models' rewrites, likewise", "authorship/l2r.csv"),
        ("independent reports on one event", "news/celebrity.csv"),
    ]:
        listed = ranked(read_table(data / path).rename(columns={"group": "pair"}), work, *flags)
        joined = listed.groupby("pair")["rank"].nunique() == 1
        mixed = listed.groupby("rank")["pair"].nunique() - 1
        rows.append({"pairs": name, "joined": joined.mean(), "other joins": mixed.sum()})
    show("Pairs of articles", rows)
    wire = ranked(read_table(data / "isot-head" / "True.csv"), work, *flags)
    print(f"\nOf {len(wire)} wire reports, {wire['copy_of'].count()} joined another:")
    for _, story in wire[wire.duplicated("rank", keep=False)].groupby("rank"):
        print("", *story["headline"], sep="\n  ")


def order(data: Path, work: Path) -> None:
    sound = read_table(data / "isot-head" / "True.csv").assign(label="real")
    queue = pd.concat([sound, read_table(data / "news" / "ppn.csv").head(PROPAGANDA_ROWS)])
    leads = ranked(queue, work).drop_duplicates("rank")
    orders = {"priority": leads, "risk alone": leads.sort_values("risk", ascending=False)}
    show(
        f"State propaganda among the first {TOP} stories, of {PROPAGANDA_ROWS} in {len(queue)}",
        [
            {"order": name, "found": (rows["label"].head(TOP) == "fake").sum()}
            for name, rows in orders.items()
        ],
    )


if __name__ == "__main__":
    run_parts(__doc__, {"stories": stories, "order": order}, "list")

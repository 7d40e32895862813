#!/usr/bin/env python3
"""Measures how fact-checks are matched, on rows that fit_matcher.py does not see.

Example: cargo build --release && python scripts/measure_matcher.py DATA
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from corpora import read_table
from matching import archive, ids_in, lines, reports, tweets, with_matches, without
from product import ROOT, arguments, run, show

PARTS = ["tweets", "languages", "small", "reports", "hidden", "debates"]
SMALL_ARCHIVE = 200
DEBATE_SENTENCES = 60


def search(table: pd.DataFrame, path: Path) -> list[list[dict[str, Any]]]:
    return [line["matches"] for line in lines(table, path, "archive", "search", "--json")]


def any_matched(table: pd.DataFrame, path: Path) -> float:
    return float(np.mean([any(it["matched"] for it in row) for row in search(table, path)]))


def ranking(table: pd.DataFrame, path: Path) -> dict[str, Any]:
    rows = []
    for found, wanted in zip(search(table, path), table["match"], strict=True):
        ranks = [rank for rank, it in enumerate(found, 1) if it["id"] in wanted]
        rows.append(
            {
                "MRR@5": 1 / ranks[0] if ranks else 0,
                "MAP@5": sum(count / rank for count, rank in enumerate(ranks, 1)) / len(wanted),
                "own matched": any(found[rank - 1]["matched"] for rank in ranks),
            }
        )
    return {"rows": len(table), **pd.DataFrame(rows).mean()}


def posts(table: pd.DataFrame, path: Path) -> dict[str, Any]:
    taken_out = without(path, set.union(*table["match"]))
    return ranking(table, path) | {"matched with its own taken out": any_matched(table, taken_out)}


def articles(table: pd.DataFrame, path: Path) -> dict[str, Any]:
    return {"rows": len(table), "with a match": any_matched(table, path)}


def hidden(data: Path, path: Path) -> dict[str, Any]:
    """A checked claim as a tweet puts it, in the middle of a report on something else."""
    told, hosts = tweets(data, True)[:40], reports(data, True)[:40]
    texts = [
        f"{host[:1500].rpartition('. ')[0]}.\n\n{tweet}\n\n{host[1500:3000].partition('. ')[2]}"
        for tweet, host in zip(told["text"], hosts["text"], strict=True)
    ]
    return ranking(told.assign(text=texts), path)


def debates(data: Path, work: Path) -> dict[str, Any]:
    """Against a sample of PolitiFact's that has the right ones, which is easier than all."""
    table = with_matches(data / "matching" / "debates.csv")
    has_match = table["match"].map(bool)
    checked, others = table[has_match][:DEBATE_SENTENCES], table[~has_match][:DEBATE_SENTENCES]
    rated = read_table(data / "matching" / "rated.csv")
    is_kept = rated["id"].isin(set.union(*checked["match"])) | (rated.index % 5 == 0)
    sample, path = work / "rated-sample.csv", work / "rated-sample.sqlite"
    rated[is_kept].to_csv(sample, index=False)
    run("newsjury", "archive", "add", sample, "--archive", path)
    figures = ranking(checked, path) | {"others matched": any_matched(others, path)}
    return figures | {"archive": is_kept.sum()}


def measure(part: str, data: Path, work: Path) -> dict[str, Any]:
    snopes = archive(data, work, "archive")
    if part == "tweets":
        return posts(tweets(data, True), snopes)
    if part == "languages":
        return posts(with_matches(ROOT / "data" / "archive" / "posts.csv"), snopes)
    if part == "hidden":
        return hidden(data, snopes)
    if part == "small":
        table = tweets(data, True)[:40]
        kept = set.union(*table["match"]) | set(ids_in(snopes)[:: 14_000 // SMALL_ARCHIVE])
        small = without(snopes, set(ids_in(snopes)) - kept).replace(work / "small.sqlite")
        return posts(table, small)
    if part == "reports":
        return articles(reports(data, True), snopes)
    return debates(data, work)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    options = parser.parse_args()
    work = options.work / "matcher"
    for part in options.only:
        show(part, [measure(part, options.data, work)])


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Prints each article's claims, verdict and reasoning, right or wrong, and the figures.

Examples:
  python scripts/measure_claims.py data/claims/acceptance.jsonl
  python scripts/measure_claims.py data/claims/acceptance.jsonl -- --method holistic --judge
  python scripts/measure_claims.py --real DATA/isot-head/True.csv
"""

import argparse
import json
from pathlib import Path

import pandas as pd
from corpora import read_table
from product import Finding, run

REAL_ARTICLES = 100


def reports(path: Path, flags: list[str]) -> list[Finding]:
    lines = run("newsjury", "claims", path, "--json", *flags).stdout.split("\n")
    return [json.loads(line) for line in lines if line]


def print_article(title: str, expected: str, report: Finding) -> None:
    verdict = report["article_verdict"]
    mark = "right" if verdict == expected else f"WRONG, expected {expected}"
    print(f"\n{report['id']}  {title}")
    for number, claim in enumerate(report["claims"], 1):
        print(f"  {number}. {claim['verdict']} ({claim['confidence']:.2f}): {claim['text']}")
    steps = [report["analysis"], report["judge"]]
    reasons = [
        step[key]
        for step in steps
        if step
        for key in ["logical_assessment", "reasoning"]
        if key in step
    ]
    print(f"  Verdict: {verdict}. {mark}")
    print("  Reasoning:", *reasons, *report["notes"], report.get("error", ""))


def labelled(path: Path, flags: list[str]) -> None:
    table, found = read_table(path), reports(path, flags)
    for row, report in zip(table.itertuples(), found, strict=False):
        print_article(row.title, row.expected, report)
    expected = table["expected"].head(len(found))
    verdicts = pd.Series([report["article_verdict"] or "none" for report in found], name="verdict")
    print(f"\n{pd.crosstab(expected, verdicts)}\n")
    for name, kind, counts in [
        ("Misleading, caught", "misleading", verdicts == "misleading"),
        ("Straightforward, not called sound", "sound", verdicts != "sound"),
        ("Grey, called mixed", "mixed", verdicts == "mixed"),
    ]:
        print(f"{name}: {counts[expected == kind].sum()} of {(expected == kind).sum()}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", type=Path, help="with id, title, text and expected")
    parser.add_argument(
        "--real", action="store_true", help=f"count the verdicts on its first {REAL_ARTICLES} rows"
    )
    parser.add_argument("flags", nargs="*", help="for `newsjury claims`, after --")
    options = parser.parse_args()
    if options.real:
        found = reports(options.file, ["--limit", str(REAL_ARTICLES), *options.flags])
        print(pd.Series(report["article_verdict"] for report in found).value_counts(dropna=False))
    else:
        labelled(options.file, options.flags)


if __name__ == "__main__":
    main()

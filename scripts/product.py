"""Runs the three commands, as every figure in the docs comes from them and not from a copy."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

ROOT = Path(__file__).resolve().parent.parent
BINARIES = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release"
AGENTS = ["style", "sentiment", "vocabulary", "coherence"]

# A child's peak memory starts at its parent's, so a small process of its own starts the command.
METER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print("\\nusage", time.perf_counter() - started, peak, file=sys.stderr)
sys.exit(status)
"""

Finding = dict[str, Any]


@dataclass
class Run:
    stdout: str
    stderr: str
    seconds: float
    peak_megabytes: float


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "data", type=Path, help="the data folder; docs/model-card.md has its layout"
    )
    parser.add_argument(
        "--work",
        type=Path,
        default=BINARIES.parent / "work",
        help="the folder for files made on the way",
    )
    return parser


def run_parts(
    description: str | None, parts: Mapping[str, Callable[[Path, Path], None]], folder: str
) -> None:
    """A script's main: each part gets the data folder, and `folder` to work in."""
    parser = arguments(description)
    parser.add_argument("--only", choices=parts, nargs="+", help="by default all")
    options = parser.parse_args()
    for part in options.only or parts:
        parts[part](options.data, options.work / folder)


def run(program: str | Path, *words: object, cache: Path | None = None) -> Run:
    """Exit 1, some rows not scored, is let through. `program` counts from the release build."""
    command = [str(BINARIES / program), *map(str, words)]
    # What is measured includes readouts that fail the trial.
    environment = os.environ | {"NEWSJURY_SKIP_TRIAL": "1"}
    environment |= {"NEWSJURY_CACHE": str(cache)} if cache else {}
    child = subprocess.run(
        [sys.executable, "-c", METER, *command], capture_output=True, text=True, env=environment
    )
    if child.returncode not in (0, 1) or "Traceback" in child.stderr:
        sys.exit(f"{' '.join(command)} failed:\n{child.stderr}")
    stderr, _, usage = child.stderr.rpartition("\nusage ")
    seconds, kilobytes = map(float, usage.split())
    return Run(child.stdout, stderr, seconds, kilobytes / 1024)


def check(table: pd.DataFrame, path: Path, *flags: object) -> list[Finding]:
    """`newsjury check --json` on the titles and texts of a table, which is saved at `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    table[["title", "text"]].to_csv(path, index=False)
    lines = run("newsjury", "check", path, "--json", *flags).stdout.split("\n")
    return [json.loads(line) for line in lines if line]


def findings(table: pd.DataFrame, path: Path, *flags: object) -> pd.DataFrame:
    """The table with what `check` says. Without a verdict, `said` is the reason's code."""
    found = pd.DataFrame(
        {
            "said": finding["verdict"] or finding["review_reasons"][0]["code"],
            "probability": finding["probability"],
            "needs_review": finding["needs_review"],
        }
        for finding in check(table, path, "--no-evidence", *flags)
    )
    return table.reset_index(drop=True).join(found)


def verdicts(table: pd.DataFrame, path: Path, *flags: object) -> pd.DataFrame:
    """The rows that could be scored, with the scores and the ensemble's verdict beside them. Unlike
    `check`, this withholds none, so a figure cannot gain by leaving hard rows out."""
    path.parent.mkdir(parents=True, exist_ok=True)
    table[["title", "text"]].to_csv(path, index=False)
    scores, judged = (path.with_suffix(f".{name}.csv") for name in ["scores", "verdicts"])
    run("agents", "extract", path, *flags, "-o", scores)
    scored = pd.read_csv(scores)
    shipped = ROOT / "data" / "fitted" / scored["probes"][0].partition("#")[0]
    folder = flags[flags.index("--ensemble") + 1] if "--ensemble" in flags else shipped
    run("ensemble", "predict", scores, "--ensemble", folder, "-o", judged)
    agents = scored.iloc[:, 2 : list(scored).index("cue_exclamations")]
    found = pd.read_csv(judged)[["verdict", "probability"]].join(agents)
    return table.reset_index(drop=True).join(found).dropna(subset="verdict")


def shares(name: str, found: pd.DataFrame) -> dict[str, Any]:
    return {"texts": name, "rows": len(found), **found["said"].value_counts(normalize=True)}


def show(title: str, rows: list[dict[str, Any]]) -> None:
    print(
        f"\n{title}\n{pd.DataFrame(rows).to_string(index=False, float_format='%.3f', na_rep='-')}"
    )
    sys.stdout.flush()

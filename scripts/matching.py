"""The archives and texts that the matcher is fitted and measured on, each split before use."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd
from corpora import read_table
from product import run

# Reading more would take time, and hardly move the weights.
FITTED_TWEETS = 320
RELIABLE_REPORTS = 100


def archive(data: Path, work: Path, table: str) -> Path:
    """Adding what it has already costs little."""
    path = work / f"{table}.sqlite"
    run("newsjury", "archive", "add", data / "matching" / f"{table}.csv", "--archive", path)
    return path


def without(path: Path, ids: set[str]) -> Path:
    copy = Path(shutil.copy(path, path.with_name("without.sqlite")))
    run("newsjury", "archive", "remove", "--archive", copy, "--", *ids)
    return copy


def ids_in(path: Path) -> list[str]:
    with closing(sqlite3.connect(path)) as database:
        return [row[0] for row in database.execute("SELECT id FROM fact_checks")]


def with_matches(path: Path) -> pd.DataFrame:
    table = read_table(path)
    return table.assign(match=[set(cell.split()) for cell in table["match"]])


def tweets(data: Path, is_test: bool) -> pd.DataFrame:
    table = with_matches(data / "matching" / ("dev.csv" if is_test else "train.csv"))
    return table if is_test else table.sample(FITTED_TWEETS, random_state=0)


def reports(data: Path, is_test: bool) -> pd.DataFrame:
    """Ordinary reliable reports, from the United States and from the rest of the world."""
    parts = [read_table(data / "reliable" / f"{name}.csv") for name in ["allsides", "worldwide"]]
    table = pd.concat(parts, ignore_index=True).sample(frac=1, random_state=0)
    return table[-RELIABLE_REPORTS:] if is_test else table[:RELIABLE_REPORTS]


def lines(table: pd.DataFrame, archive: Path, *words: str) -> list[Any]:
    """What a command prints for the titles and texts of a table."""
    path = archive.with_name("texts.csv")
    table.filter(["title", "text"]).to_csv(path, index=False)
    printed = run("newsjury", *words, path, "--archive", archive).stdout
    return [json.loads(line) for line in printed.split("\n") if line]

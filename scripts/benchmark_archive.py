#!/usr/bin/env python3
"""Times adding fact-checks to an archive, and searching among 100,000.

The large archive is copies of the Snopes one, made without the model: a search costs the same
whatever the vectors are, and each term is as common in it as in the original. The cross-encoder
reads copies once, so it has a little less to do than in a real archive.

Example: cargo build --release && python scripts/benchmark_archive.py DATA
"""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from corpora import read_table
from matching import archive, tweets
from product import arguments, run, show

SIZE = 100_000
SEARCHES = 31
COPY = """
INSERT INTO fact_checks SELECT number + {0}, id || '-{0}', claim, title, rating, publisher, date,
    url, origin, language, vector FROM fact_checks WHERE number <= {1};
INSERT INTO signs SELECT number + {0}, bits FROM signs WHERE number <= {1};
INSERT INTO terms (rowid, stems) SELECT rowid + {0}, stems FROM terms WHERE rowid <= {1};
"""


def adding(data: Path, rows: int | None, work: Path) -> None:
    table, path = read_table(data / "matching" / "archive.csv")[:rows], work / "added.csv"
    table.to_csv(path, index=False)
    first, again = (
        run("newsjury", "archive", "add", path, "--archive", work / "added.sqlite")
        for _ in range(2)
    )
    times = {"seconds": first.seconds, "seconds again": again.seconds}
    show("archive add", [{"rows": len(table), **times, "peak MB": first.peak_megabytes}])


def searching(data: Path, original: Path, work: Path) -> None:
    path = Path(shutil.copy(original, work / "large.sqlite"))
    with closing(sqlite3.connect(path)) as database:
        [size] = database.execute("SELECT max(number) FROM fact_checks").fetchone()
        for start in range(size, SIZE, size):
            database.executescript(COPY.format(start, min(size, SIZE - start)))
    runs, posts = [], work / "posts.csv"
    for count in [1, SEARCHES]:
        tweets(data, True)[["text"]][:count].to_csv(posts, index=False)
        words = ["archive", "search", posts, "--json", "--archive", path]
        runs.append(run("newsjury", *words, cache=work / f"cache-{count}"))
    one, many = runs
    each = (many.seconds - one.seconds) / (SEARCHES - 1)
    times = {"start and first search s": one.seconds, "each further s": each}
    sizes = {"file MB": path.stat().st_size / 1e6, "peak MB": many.peak_megabytes}
    show(f"archive search among {SIZE:,}", [times | sizes])


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=["add", "search"])
    parser.add_argument("--rows", type=int, help="add only this many")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.only != "search":
            adding(options.data, options.rows, Path(folder))
        if options.only != "add":
            original = archive(options.data, options.work / "matcher", "archive")
            searching(options.data, original, Path(folder))


if __name__ == "__main__":
    main()

"""Checks that the Spark job, on two local workers, equals one run, for CSV and for Parquet.

    pip install pyspark     # and Java 17 or later
    python scripts/spark_check.py target/release -- --model smollm2-135m

The folder holds the built commands. What follows `--` goes to `agents extract`. Every run starts
from an empty cache.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

JOB = Path(__file__).resolve().parent / "spark_job.py"
LOCAL_MODE = {
    "PYSPARK_PYTHON": sys.executable,
    "PYSPARK_SUBMIT_ARGS": "--master local[2] --conf spark.ui.enabled=false pyspark-shell",
    "SPARK_LOCAL_IP": "127.0.0.1",
}
COLUMNS = ["id", "title", "text", "label"]
ROWS = [
    ("007", "Rain due", 'It will rain.\n\n"Bring a coat," the mayor said.', "real"),
    ("b", "WAKE UP", "They LIED to you!\r\nShare this now!", "FAKE"),
    (None, None, "The café’s owner paid 5%, a clerk said.", "real"),
    ("d", "No text", None, None),
    ("=1+1", None, 'You "won\'t" believe C:\\this\\', "fake"),
    (None, "Vote", "The council voted 5 to 2,\nrecords show.", None),
    ("g", "Cure", "Doctors HATE this miracle!", "fake"),
]


def run(work: Path, *words: object) -> str:
    """Each command here exits 1, for the row without a text."""
    environment = os.environ | {"NEWSJURY_CACHE": tempfile.mkdtemp(dir=work)}
    command = list(map(str, words))
    child = subprocess.run(command, cwd=work, env=environment, capture_output=True, text=True)
    if child.returncode != 1 or "Traceback" in child.stderr:
        sys.exit(f"{' '.join(command)} exited with {child.returncode}:\n{child.stderr}")
    return child.stdout


def write_corpora(work: Path) -> None:
    with open(work / "corpus.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([COLUMNS, *ROWS])
    spark = SparkSession.builder.getOrCreate()
    # Three parts, which Spark reads by size and not by name.
    rows = spark.sparkContext.parallelize(ROWS, 3)
    spark.createDataFrame(rows, COLUMNS).write.parquet(str(work / "corpus.parquet"))
    spark.stop()


def read_rows(files: list[Path]) -> list[dict[str, Any]]:
    rows = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    return sorted((row | {"source": "", "shard": ""} for row in rows), key=lambda row: row["row"])


def check(work: Path, binaries: Path, flags: list[str]) -> None:
    os.environ.update(LOCAL_MODE)
    write_corpora(work)
    agents = binaries / "agents"
    predict = [binaries / "ensemble", "predict", "--label-free", "--prior=0.5", "-o", "-"]
    run(work, agents, "extract", "corpus.csv", "-o", "one.jsonl", *flags)
    rows, verdicts = read_rows([work / "one.jsonl"]), run(work, *predict, "one.jsonl")
    for form, count in [("csv", 2), ("parquet", 3)]:
        job = [sys.executable, JOB, f"corpus.{form}", form, "--agents", agents]
        run(work, *job, "--partitions", count, "--", *flags)
        parts = sorted((work / form).glob("part-*"), reverse=True)
        if len(parts) != count or read_rows(parts) != rows:
            sys.exit(f"{form}: the {len(parts)} parts hold\n{read_rows(parts)}\nand not\n{rows}")
        if run(work, *predict, *parts) != verdicts:
            sys.exit(f"{form}: the verdicts differ from those of one run")
        print(f"{form}: {len(rows)} rows in {count} parts, and their verdicts, equal one run")


if __name__ == "__main__":
    if len(sys.argv) < 2 or not Path(sys.argv[1]).is_dir():
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        check(Path(folder), Path(sys.argv[1]).resolve(), [it for it in sys.argv[2:] if it != "--"])

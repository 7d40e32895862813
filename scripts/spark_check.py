"""Checks that the Spark job equals one run, on a local cluster that loses one of its two executors.

    pip install pyspark pyarrow newsjury-*.whl     # and Java 17 or later, on Linux
    python scripts/spark_check.py data/samples/articles.csv

The corpus gives texts, to which awkward rows and columns are added. It is scored as Parquet, with
the kill, and a few rows as CSV. Further flags go to the job and to `agents extract`. Every run
starts from an empty cache.
"""

import csv
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pyspark

JOB = Path(__file__).resolve().parent / "spark_job.py"
COMMANDS = Path(sys.executable).parent
SPARK = Path(pyspark.__file__).parent
CLUSTER = ["--master=local-cluster[2,1,1024]", "--conf=spark.ui.enabled=false"]
CORPUS_ROWS, PARTS = 33, 8
COLUMNS = ["id", "title", "text", "label"]
AWKWARD: list[tuple[str | None, ...]] = [
    ("007", "Rain due", 'It will rain.\n\n"Bring a coat," the mayor said.', "real"),
    ("b", "WAKE UP", "They LIED to you!\r\nShare this now!", "FAKE"),
    (None, None, "The café’s owner paid 5%, a clerk said.", "real"),
    (None, None, None, None),
    ("d", "No text", None, None),
    ("=1+1", None, 'You "won\'t" believe C:\\this\\', "fake"),
    (None, "Vote", "<p>The council voted 5 to 2,\nrecords show.</p>", None),
]


def start(work: Path, *words: object) -> subprocess.Popen[bytes]:
    own = {"NEWSJURY_CACHE": tempfile.mkdtemp(dir=work), "PYSPARK_PYTHON": sys.executable}
    # A local cluster's workers need these, and they keep their files in the current folder.
    own |= {"SPARK_HOME": str(work / "spark"), "SPARK_SCALA_VERSION": "2.13"}
    environment = os.environ | own | {"SPARK_LOCAL_IP": "127.0.0.1"}
    with open(work / "out", "wb") as out, open(work / "log", "wb") as log:
        return subprocess.Popen(
            [*map(str, words)], cwd=work, env=environment, stdout=out, stderr=log
        )


def finish(work: Path, child: subprocess.Popen[bytes], status: int) -> str:
    if child.wait() != status:
        log = (work / "out").read_text() + (work / "log").read_text()
        sys.exit(f"{child.args!r} exited with {child.returncode}:\n{log}")
    return (work / "out").read_text()


def descendants(pid: int) -> list[int]:
    found: list[int] = []
    for file in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            found += map(int, file.read_text().split())
    return [it for child in found for it in [child, *descendants(child)]]


def kill_an_executor(job: subprocess.Popen[bytes], output: Path) -> None:
    """Once three parts have been written, and only among the job's own processes."""
    while len(list(output.glob("_temporary/*/task_*/part-*"))) < 3:
        if job.poll() is not None:
            return
        time.sleep(0.1)
    for pid in descendants(job.pid):
        with suppress(OSError):
            if b"CoarseGrainedExecutorBackend" in Path(f"/proc/{pid}/cmdline").read_bytes():
                for own in [pid, *descendants(pid)]:
                    os.kill(own, signal.SIGKILL)
                return


def write_parquet(work: Path, rows: list[tuple[str | None, ...]]) -> None:
    """As one file and as three of unlike size, which Spark reads by size and not by name."""
    table = pa.table(list(map(list, zip(*rows, strict=True))), names=COLUMNS)
    moments = [1_709_294_400_000_000_000 + 1001**number % 10**9 for number in range(len(rows))]
    table = table.set_column(2, "text", table["text"].cast(pa.binary()))
    table = table.append_column("date", pa.array(moments, pa.timestamp("ns", "UTC")))
    table = table.append_column(
        "seen", pa.array([it // 1000 for it in moments], pa.timestamp("us"))
    )
    table = table.append_column("key", pa.array([bytes([255, it]) for it in range(len(rows))]))
    table = table.append_column("share", pa.array([0.1] * len(rows), pa.float32()))
    pq.write_table(table, work / "corpus.parquet")
    (work / "parts").mkdir()
    for number, part in enumerate([table[:5], table[5:-9], table[-9:]]):
        pq.write_table(part, work / "parts" / f"{number}.parquet")


def read_rows(files: list[Path]) -> list[dict[str, Any]]:
    rows = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    return sorted((row | {"source": "", "shard": ""} for row in rows), key=lambda row: row["row"])


def compare(work: Path, file: str, corpus: str, flags: list[str], kills: bool) -> None:
    # The commands exit with 1, for the rows without a text.
    extract = [COMMANDS / "agents", "extract", file, "-o", "one.jsonl", "--threads=1", *flags]
    finish(work, start(work, *extract), 1)
    output = work / f"scores-of-{corpus}"
    submit = [work / "spark/bin/spark-submit", *CLUSTER, JOB]
    job = start(work, *submit, corpus, output, f"--partitions={PARTS}", "--", *flags)
    if kills:
        kill_an_executor(job, output)
    log = finish(work, job, 0) + (work / "log").read_text()
    lost = set(re.findall(r"Lost executor (\d+)", log))
    if len(lost) != kills:
        sys.exit(f"{corpus}: {len(lost)} executors were lost:\n{log}")

    rows, parts = read_rows([work / "one.jsonl"]), sorted(output.glob("part-*"), reverse=True)
    for ours, theirs in zip(rows, read_rows(parts), strict=True):
        if ours != theirs:
            sys.exit(f"{corpus}: one run has\n{ours}\nand Spark has\n{theirs}")
    if len(parts) != min(PARTS, len(rows)):
        sys.exit(f"{corpus}: there are {len(parts)} parts")
    predict = [COMMANDS / "ensemble", "predict", "--label-free", "--prior=0.5", "-o", "-"]
    verdicts = finish(work, start(work, *predict, "one.jsonl"), 1)
    if finish(work, start(work, *predict, *parts), 1) != verdicts:
        sys.exit(f"{corpus}: the verdicts differ from those of one run")
    # A process says this when it first loads a model.
    logs = max(work.glob("spark/work/app-*")).glob("*/stderr")
    loads = [file.read_text().count("Running on the") for file in sorted(logs)]
    # A task that fails, as when its rows lay with the lost executor, takes its Python along.
    if max(loads) > 1 and not kills:
        sys.exit(f"{corpus}: the executors loaded {loads} models")
    print(
        f"{corpus}: {len(rows)} rows in {len(parts)} parts, and their verdicts, equal one run. "
        f"Executors lost: {len(lost)}. Models that each loaded: {loads}."
    )


def check(work: Path, corpus: Path, flags: list[str]) -> None:
    (work / "spark").mkdir()
    for name in ["bin", "jars", "python"]:
        (work / "spark" / name).symlink_to(SPARK / name)
    with open(corpus, encoding="utf-8", newline="") as file:
        given = [tuple(map(row.get, COLUMNS)) for row in islice(csv.DictReader(file), CORPUS_ROWS)]
    write_parquet(work, given + AWKWARD)
    compare(work, "corpus.parquet", "parts", ["--keep=date,seen,key,share", *flags], kills=True)
    with open(work / "corpus.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([COLUMNS, *AWKWARD])
    compare(work, "corpus.csv", "corpus.csv", flags, kills=False)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not Path(sys.argv[1]).is_file():
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        check(Path(folder), Path(sys.argv[1]), sys.argv[2:])

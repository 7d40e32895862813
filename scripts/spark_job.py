"""Scores a Parquet or CSV corpus on Spark, with one `agents extract` for each partition.

    spark-submit scripts/spark_job.py corpus.parquet scores --partitions 64 -- --keep outlet
    ensemble predict scores/part-* --label-free --prior 0.3 -o verdicts.csv

What follows `--` goes to `agents extract`. The parts are JSON Lines, and a set of shards.
Exit 1 means that some rows could not be scored; their `error` says why.
"""

import argparse
import hashlib
import json
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any

from pyspark import RDD, StorageLevel
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

# A row's number in the corpus, from 1, and the row as a JSON object.
Line = tuple[int, str]


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", help="a file, or a folder of parts, that all workers can read")
    parser.add_argument("output", help="a folder that does not exist yet")
    parser.add_argument(
        "--format", choices=["parquet", "csv", "tsv"], help="default: by the name, else parquet"
    )
    parser.add_argument("--partitions", type=int, help="default: Spark's parallelism")
    parser.add_argument("--agents", default="agents", help="the command's path on the workers")
    arguments, flags = parser.parse_args(words[:end]), words[end + 1 :]
    if arguments.partitions is not None and arguments.partitions < 1:
        parser.error("--partitions must be 1 or more")
    for flag in flags:
        if flag.partition("=")[0] in ("-o", "--output", "--shard", "--limit", "--real", "--fake"):
            parser.error(f"{flag} cannot be applied to each partition")
    return arguments, flags


def read_lines(spark: SparkSession, corpus: str, form: str | None) -> RDD:
    """The rows in the order of the files' names, and then of each file."""
    form = form or corpus.lower().rstrip("/").removesuffix(".gz").rpartition(".")[2]
    if form in ("csv", "tsv"):
        table = spark.read.csv(
            corpus,
            sep="," if form == "csv" else "\t",
            header=True,
            multiLine=True,
            escape='"',
            mode="FAILFAST",
            enforceSchema=False,
            unescapedQuoteHandling="RAISE_ERROR",
        )
    else:
        table = spark.read.parquet(corpus)
    placed = table.select(
        "_metadata.file_path",
        "_metadata.file_block_start",
        sql.monotonically_increasing_id().alias("place"),
        sql.to_json(sql.struct("*"), {"ignoreNullFields": "false"}).alias("line"),
    )
    lines = placed.orderBy("file_path", "file_block_start", "place").rdd.map(lambda row: row.line)
    return lines.filter(holds_anything).zipWithIndex().map(lambda pair: (pair[1] + 1, pair[0]))


def holds_anything(line: str) -> bool:
    return any(cell is not None and str(cell).strip() for cell in json.loads(line).values())


def digest(line: Line) -> int:
    return int.from_bytes(hashlib.blake2b(f"{line[0]} {line[1]}".encode(), digest_size=8).digest())


def feed(lines: Iterator[Line], pipe: IO[bytes]) -> None:
    # A command that has stopped reading is reported by its exit status.
    with suppress(BrokenPipeError), pipe:
        for number, line in lines:
            pipe.write(json.dumps(json.loads(line) | {"newsjury_row": number}).encode() + b"\n")


def extract(command: list[str], lines: Iterator[Line]) -> Iterator[dict[str, Any]]:
    """One process, and so one load of the model, for all the lines."""
    with (
        ThreadPoolExecutor(1) as feeder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child,
    ):
        assert child.stdin and child.stdout
        feeding = feeder.submit(feed, lines, child.stdin)
        yield from map(json.loads, child.stdout)
        feeding.result()
    if child.returncode not in (0, 1):
        raise RuntimeError(f"{command} exited with {child.returncode}; see the executor's stderr")


def main() -> int:
    arguments, flags = parse_arguments()
    spark = SparkSession.builder.appName("newsjury").getOrCreate()
    if not any(flag.startswith("--threads") for flag in flags):
        flags += ["--threads", spark.conf.get("spark.task.cpus", "1")]
    command = [arguments.agents, "extract", "-", "--input-format", "jsonl", *flags]
    count = arguments.partitions or spark.sparkContext.defaultParallelism

    lines = read_lines(spark, arguments.corpus, arguments.format).persist(StorageLevel.DISK_ONLY)
    total, fingerprint = lines.count(), lines.map(digest).sum() % 2**64
    if total == 0:
        print(f"{arguments.corpus} has no rows", file=sys.stderr)
        return 2
    failures = spark.sparkContext.accumulator(0)

    def score(partition: int, rows: Iterator[Line]) -> Iterator[str]:
        shard = f"{partition + 1}/{count} of {total}#{fingerprint:016x}"
        for row in extract(command, rows):
            failures.add(int(row["error"] is not None))
            yield json.dumps(row | {"source": arguments.corpus, "shard": shard})

    # Dealt out as by `--shard`, so that `ensemble` can check the set and restore the order.
    shards = lines.repartitionAndSortWithinPartitions(count, lambda number: (number - 1) % count)
    shards.mapPartitionsWithIndex(score).saveAsTextFile(arguments.output)
    print(f"Scored {total - failures.value} of {total} rows.", file=sys.stderr)
    return int(failures.value > 0)


if __name__ == "__main__":
    sys.exit(main())

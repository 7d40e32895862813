"""Scores a Parquet or CSV corpus on Spark, as one `agents extract` would.

    spark-submit scripts/spark_job.py corpus.parquet scores --partitions 64 --keep outlet
    ensemble predict scores/part-* --label-free --prior 0.3 -o verdicts.csv

The parts are JSON Lines, and a set of shards. A row that cannot be scored has its reason in
`error`. The exit status is then still 0, since a cluster takes any other for a failed job.
"""

import argparse
import os
import re
import sys
from typing import cast, get_args

from pyspark import SparkConf, SparkContext
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from newsjury._errors import Error, UsageError
from newsjury._settings import Columns, Config, Readout
from newsjury.spark import corpus
from newsjury.spark.executor import Work

_COUNTS = ["threads", "concurrency", "requests_per_minute", "timeout", "retries"]
_NAMES = ["panel", "model", "probes", "techniques", "ensemble", "cache", "endpoint"]
_COLUMNS = ["text_column", "title_column", "id_column", "label_column"]
_SETTINGS = {
    # Spark refuses nanosecond timestamps unless it may take them for integers.
    "spark.sql.legacy.parquet.nanosAsLong": "true",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "1000",
}


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", help="a file, or a folder of parts, that all workers can read")
    parser.add_argument("output", help="a folder that does not exist yet")
    parser.add_argument(
        "--format", choices=["parquet", "csv", "tsv"], help="default: by the name, else parquet"
    )
    parser.add_argument("--partitions", type=int, help="default: Spark's parallelism")
    flags = parser.add_argument_group("as for `agents extract`, with paths on the executors")
    for name in _NAMES + _COLUMNS + _COUNTS:
        flags.add_argument("--" + name.replace("_", "-"), type=int if name in _COUNTS else str)
    flags.add_argument("--readout", choices=get_args(Readout), type=str.lower)
    flags.add_argument("--classic", dest="readout", action="store_const", const="classic")
    for name in ["--keep", "--label-map"]:
        flags.add_argument(name, action="extend", type=lambda it: it.split(","), default=[])
    flags.add_argument("--no-labels", action="store_true")
    # `--` may set the job's own flags apart from the others.
    arguments = parser.parse_args([word for word in words if word != "--"])
    if arguments.partitions is not None and arguments.partitions < 1:
        parser.error("--partitions must be 1 or more")
    if not all("=" in mapping for mapping in arguments.label_map):
        parser.error("--label-map takes VALUE=LABEL, as in 1=fake")
    return arguments


def start() -> SparkSession:
    """A task takes all of its executor's cores, so that there is one Python, and so one model."""
    # Only then does SparkConf hold what spark-submit was given.
    SparkContext._ensure_initialized()
    settings = SparkConf()
    local = re.match(r"local\[(\d+|\*)", settings.get("spark.master", ""))
    cores = local[1].replace("*", "") if local else "1"
    if not cores:
        cores = str(os.cpu_count() or 1)
        settings.setMaster(f"local[{cores}]")
    settings.setIfMissing("spark.executor.cores", cores)
    settings.setIfMissing("spark.task.cpus", settings.get("spark.executor.cores"))
    for key, value in _SETTINGS.items():
        settings.setIfMissing(key, value)
    return SparkSession.builder.config(conf=settings).getOrCreate()


def dealt(rows: DataFrame, count: int) -> DataFrame:
    """Partition I has the rows of `--shard I/N`, in order."""
    # Spark places a row by its key's hash, so each shard gets a key that leads to its partition.
    hashed = rows.sparkSession.range(100 * count).groupBy(
        sql.pmod(sql.hash("id"), sql.lit(count)).alias("shard")
    )
    keys = sql.broadcast(hashed.agg(sql.min("id").alias("key")))
    shards = rows.withColumn("shard", (sql.col("row") - 1) % count).join(keys, "shard", "left")
    return shards.repartition(count, "key").sortWithinPartitions("shard", "row")


def run(spark: SparkSession, arguments: argparse.Namespace) -> None:
    given = vars(arguments)
    config = cast(Config, {name: given[name] for name in [*_NAMES, *_COUNTS, "readout"]})
    config["threads"] = config["threads"] or int(spark.conf.get("spark.task.cpus"))
    meanings = [tuple(mapping.rsplit("=", 1)) for mapping in arguments.label_map]
    names = {name: given[name] for name in _COLUMNS}
    columns = Columns(
        **names, label_map=meanings, no_labels=arguments.no_labels, keep=given["keep"]
    )

    named = [*filter(None, names.values()), *columns.keep]
    rows, nanoseconds = corpus.read(spark, arguments.corpus, arguments.format, named)
    digest = sql.bit_xor(sql.xxhash64("row", sql.col("cells").cast("string")))
    total, fingerprint = rows.agg(sql.count("row"), digest).first()
    if total == 0:
        raise UsageError(f"{arguments.corpus} has no rows")
    count = arguments.partitions or spark.sparkContext.defaultParallelism
    stamp = f"{count} of {total}#{fingerprint % 2**64:016x}"
    work = Work(arguments.corpus, config, columns, nanoseconds, stamp)

    # A wrong column would otherwise show only in a task's traceback, after four attempts.
    trial = rows.limit(1).mapInArrow(work.try_columns, "problem string").first()
    if trial:
        raise UsageError(trial.problem)
    dealt(rows, count).mapInArrow(work.score, "line string").write.text(arguments.output)
    # From the output, since a counter would count a lost executor's rows twice.
    unscored = spark.read.schema("error string").json(arguments.output).dropna().count()
    print(f"Scored {total - unscored} of {total} rows.", file=sys.stderr)


def main(words: list[str]) -> int:
    arguments = parse(words)
    with start() as spark:
        try:
            run(spark, arguments)
        except Error as error:
            print(f"error: {error.args[0]}", file=sys.stderr)
            return 2
        except AnalysisException as error:
            print(f"error: {error}", file=sys.stderr)
            return 2
    return 0

"""A corpus as Spark reads it, with each row's number as `agents extract` would count it."""

from itertools import accumulate

from pyspark.sql import Column, DataFrame, SparkSession, Window
from pyspark.sql import functions as sql
from pyspark.sql.types import FloatType, StructField, StructType

_ZONES = {"TIMESTAMP(NANOS,true)": "UTC", "TIMESTAMP(NANOS,false)": None}


def read(
    spark: SparkSession, path: str, form: str | None, named: list[str]
) -> tuple[DataFrame, dict[str, str | None]]:
    """The columns `row` and `cells`, and the zone of each cell that counts nanoseconds.

    `named` may have nested fields, such as `user.name`, which become cells of their own.
    """
    form = form or path.lower().rstrip("/").removesuffix(".gz").rpartition(".")[2]
    if form in ("csv", "tsv"):
        table, nanoseconds = _read_csv(spark, path, "," if form == "csv" else "\t"), {}
    else:
        table = spark.read.parquet(path)
        nanoseconds = _nanosecond_columns(table)
    groups = [field.name for field in table.schema if isinstance(field.dataType, StructType)]
    fields = {it for it in named if it not in table.columns and it.partition(".")[0] in groups}
    cells = [*map(_cell, table.schema), *(sql.col(name).alias(name) for name in sorted(fields))]
    return _numbered(table, sql.struct(*cells)), nanoseconds


def _column(name: str) -> Column:
    return sql.col("`" + name.replace("`", "``") + "`")


def _cell(field: StructField) -> Column:
    # Widened as it is, 0.1 would gain digits.
    if isinstance(field.dataType, FloatType):
        return _column(field.name).cast("string").cast("double").alias(field.name)
    return _column(field.name)


def _read_csv(spark: SparkSession, path: str, separator: str) -> DataFrame:
    table = spark.read.csv(
        path,
        sep=separator,
        header=True,
        multiLine=True,
        escape='"',
        mode="FAILFAST",
        enforceSchema=False,
        unescapedQuoteHandling="RAISE_ERROR",
    )
    # The commands skip a blank row of a text file.
    return table.where(sql.concat_ws("", *map(_column, table.columns)).rlike(r"(?U)\S"))


def _nanosecond_columns(table: DataFrame) -> dict[str, str | None]:
    """Spark's schema has them as integers, so a footer is read, through Spark's file systems."""
    spark = table.sparkSession
    for file in table.inputFiles()[:1]:
        apache = spark._jvm.org.apache
        path = apache.hadoop.fs.Path(spark._jvm.java.net.URI(file))
        reader = apache.parquet.hadoop.ParquetFileReader
        footer = reader.readFooter(spark._jsc.hadoopConfiguration(), path)
        fields = footer.getFileMetaData().getSchema().getFields()
        kinds = {field.getName(): str(field.getLogicalTypeAnnotation()) for field in fields}
        return {name: _ZONES[kind] for name, kind in kinds.items() if kind in _ZONES}
    return {}


def _numbered(table: DataFrame, cells: Column) -> DataFrame:
    """From 1, in the order of the files' names. A task that is run again counts the same."""
    placed = table.select(
        sql.col("_metadata.file_path").alias("file"),
        sql.col("_metadata.file_block_start").alias("block"),
        sql.monotonically_increasing_id().alias("place"),
        cells.alias("cells"),
    )
    sizes = sorted(placed.groupBy("file").count().collect())
    starts = accumulate((size for _, size in sizes), initial=0)
    files = [(file, start) for (file, _), start in zip(sizes, starts, strict=False)]
    before = table.sparkSession.createDataFrame(files, "file string, before long")
    within = sql.row_number().over(Window.partitionBy("file").orderBy("block", "place"))
    numbered = placed.join(sql.broadcast(before), "file")
    return numbered.select((sql.col("before") + within).alias("row"), "cells")

"""Scores a Parquet or CSV corpus on Spark. The job is in the Python package; see `--help`."""

import sys

from newsjury.spark.job import main

sys.exit(main(sys.argv[1:]))

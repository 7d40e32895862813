"""The Spark job: `job` and `corpus` run on the driver, and `executor` on the executors."""

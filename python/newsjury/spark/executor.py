"""An executor's work. Spark keeps one task's Python for the next, and so the model."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from newsjury import _native
from newsjury._errors import Error
from newsjury._listener import Listener
from newsjury._settings import Columns, Config, settings_of
from newsjury._tables import Table, of_columns


@lru_cache(maxsize=1)
def _engine(*settings: tuple[str, Any]) -> _native.Engine:
    # Notices go to the executor's log.
    logging.basicConfig()
    logging.getLogger("newsjury").setLevel(logging.INFO)
    return _native.Engine(dict(settings))


@dataclass(frozen=True)
class Work:
    corpus: str
    config: Config
    columns: Columns
    # The time zone of each column that Spark gives as nanoseconds since 1970.
    nanoseconds: dict[str, str | None]
    # What follows `I/` in the `shard` cell.
    stamp: str

    def score(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for shard in batch["shard"].unique().to_pylist():
                rows = batch.filter(pc.equal(batch["shard"], shard))
                lines = self._extract(rows, f"{shard + 1}/{self.stamp}")
                yield pa.RecordBatch.from_pydict({"line": lines})

    def try_columns(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """Gives what is wrong with the settings or the columns, if anything is."""
        for batch in batches:
            try:
                self._extract(batch, self.stamp)
            except Error as error:
                yield pa.RecordBatch.from_pydict({"problem": [error.args[0]]})

    def _extract(self, rows: pa.RecordBatch, stamp: str) -> list[str]:
        engine = _engine(*settings_of(self.config).items())
        with Listener(progress=False) as listener:
            return engine.extract(self._table(rows), self.columns, stamp, listener)

    def _table(self, rows: pa.RecordBatch) -> Table:
        columns = []
        for field, values in zip(rows["cells"].type, rows["cells"].flatten(), strict=True):
            if field.name in self.nanoseconds:
                values = values.cast(pa.timestamp("ns", self.nanoseconds[field.name]))
            columns.append((field.name, values.to_pylist()))
        return of_columns(self.corpus, columns)._replace(numbers=rows["row"].to_pylist())

"""Python's tables as rows of cells, which read as the same table would from a Parquet file."""

from __future__ import annotations

import datetime
import decimal
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from newsjury._errors import UsageError

# Bytes up to this length may be an id, such as a UUID.
_MAX_ID_BYTES = 64
_SURROGATE = re.compile("[\ud800-\udfff]")
_NEEDLESS_ZEROS = re.compile(r"(?<=\.\d{3})000(?!\d)")


class Table(NamedTuple):
    name: str
    header: list[str]
    rows: list[tuple[str, ...]]
    # The columns that hold other things than text.
    nested: list[int]
    # For a part of a corpus, each row's number in the whole.
    numbers: Sequence[int] = ()


class _NoText(str):
    """The cell for a value that is not to be scored."""


def cell(value: Any) -> str:
    if isinstance(value, str):
        # UTF-8 has no room for half a character, as in a post that was cut inside an emoji.
        return _SURROGATE.sub("\ufffd", value)
    if isinstance(value, bytes | bytearray):
        try:
            return value.decode()
        except UnicodeDecodeError:
            is_id = len(value) <= _MAX_ID_BYTES
            return _NoText(value.hex() if is_id else f'{{"bytes":{len(value)}}}')
    if isinstance(value, list | tuple | np.ndarray | Mapping):
        if not isinstance(value, Mapping) and all(isinstance(part, str) for part in value):
            return cell("\n\n".join(value))
        plain = value.tolist() if isinstance(value, np.ndarray) else value
        return _NoText(json.dumps(plain, separators=(",", ":"), default=str, skipkeys=True))
    if pd.isna(value) is True:
        return ""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, datetime.datetime | datetime.time):
        return _NEEDLESS_ZEROS.sub("", str(value))
    return f"{value:f}" if isinstance(value, decimal.Decimal) else str(value)


def of_columns(name: str, columns: Iterable[tuple[object, Iterable[Any]]]) -> Table:
    named = [(cell(heading), list(map(cell, values))) for heading, values in columns]
    cells = [column for _, column in named]
    nested = [at for at, column in enumerate(cells) if _NoText in map(type, column)]
    return Table(name, [heading for heading, _ in named], list(zip(*cells, strict=True)), nested)


def of_texts(texts: Any, text_column: str | None) -> tuple[Table, pd.Index]:
    """With the index for the results."""
    frame = _as_frame(texts)
    if frame.columns.empty and len(frame):
        raise UsageError("the table has no columns")
    if len(frame.columns) == 1 and text_column is None:
        frame = frame.set_axis(["text"], axis="columns")
    # A named index, such as the ids, is a column once the frame is saved.
    names = [name for name in frame.index.names if name is not None and name not in frame.columns]
    levels = [(name, frame.index.get_level_values(name)) for name in names]
    return of_columns("texts", [*frame.items(), *levels]), frame.index


def _as_frame(texts: Any) -> pd.DataFrame:
    # Polars and Arrow.
    if hasattr(texts, "to_pandas"):
        texts = texts.to_pandas()
    if isinstance(texts, pd.DataFrame):
        return texts
    if isinstance(texts, pd.Series):
        return texts.to_frame()
    if isinstance(texts, Mapping) or getattr(texts, "ndim", 1) == 2:
        return pd.DataFrame(texts)
    if not isinstance(texts, Iterable):
        kind = type(texts).__name__
        raise TypeError(f"texts must be a list of strings, a Series or a DataFrame, not {kind}")
    items = [texts] if isinstance(texts, str | bytes) else list(texts)
    if items and all(isinstance(item, Mapping) for item in items):
        return pd.DataFrame(items, dtype=object)
    return pd.Series(items, dtype=object).to_frame()

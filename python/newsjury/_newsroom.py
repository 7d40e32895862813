"""`newsjury check` and `agents extract`, for texts in memory."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

from newsjury import _native
from newsjury._listener import Listener
from newsjury._settings import Columns, Config, settings_of

# pandas, and what needs it, is imported by the first call, so that the commands start without it.
if TYPE_CHECKING:
    import pandas as pd
    from typing_extensions import Unpack

Texts: TypeAlias = "str | Iterable[Any] | pd.Series | pd.DataFrame"


class Newsroom:
    """One configuration, which keeps its models loaded from one call to the next.

    The keywords are those of `Config`. A pickle holds only them.

    Each method takes a list or a Series of texts, or a DataFrame, whose columns are found as the
    commands find them. It gives one result for each row, in order, even for a missing text.
    """

    def __init__(self, **config: Unpack[Config]) -> None:
        self._config = config
        self._engines: dict[int, _native.Engine] = {}
        with Listener() as listener:
            self._agents, self._labels = self._engine.panel(listener)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self._config), ()

    @property
    def _engine(self) -> _native.Engine:
        # A forked process has none of its parent's threads.
        if os.getpid() not in self._engines:
            self._engines[os.getpid()] = _native.Engine(settings_of(self._config))
        return self._engines[os.getpid()]

    def check(
        self,
        texts: Texts,
        *,
        prior: float | None = None,
        text_column: str | None = None,
        title_column: str | None = None,
        progress: bool | None = None,
    ) -> pd.DataFrame:
        """Each text's verdict, probability and scores, under the index of `texts`.

        `prior` is the share of the texts that you expect to be unreliable. Where the verdict is
        missing, `review_reasons` and `error` say why.
        """
        from newsjury import _results

        lines, index = self._check(
            texts, Columns(text_column, title_column), prior, False, progress
        )
        return _results.verdicts(lines, self._agents, self._labels, index)

    def findings(
        self,
        texts: Texts,
        *,
        prior: float | None = None,
        text_column: str | None = None,
        title_column: str | None = None,
        progress: bool | None = None,
    ) -> list[dict[str, Any]]:
        """All that `newsjury check --json` says of each text, with the evidence."""
        lines, _ = self._check(texts, Columns(text_column, title_column), prior, True, progress)
        return [json.loads(line) for line in lines]

    def extract(
        self,
        texts: Texts,
        *,
        text_column: str | None = None,
        title_column: str | None = None,
        id_column: str | None = None,
        label_column: str | None = None,
        label_map: Mapping[Any, str] | None = None,
        no_labels: bool = False,
        keep: str | Iterable[str] = (),
        progress: bool | None = None,
    ) -> pd.DataFrame:
        """The table that `agents extract` writes and `ensemble` reads, under the same index."""
        from newsjury import _results, _tables

        meanings = [(_tables.cell(value), label) for value, label in (label_map or {}).items()]
        kept = [keep] if isinstance(keep, str) else list(keep)
        names = text_column, title_column, id_column, label_column
        table, index = _tables.of_texts(texts, text_column)
        with Listener(len(index), progress) as listener:
            columns = Columns(*names, meanings, no_labels, kept)
            lines = self._engine.extract(table, columns, None, listener)
            agents, cues, _ = self._engine.features(listener)
        return _results.scores(lines, agents + cues, index)

    def _check(
        self,
        texts: Texts,
        columns: Columns,
        prior: float | None,
        with_evidence: bool,
        progress: bool | None,
    ) -> tuple[list[str], pd.Index]:
        from newsjury import _tables

        table, index = _tables.of_texts(texts, columns.text_column)
        with Listener(len(index), progress) as listener:
            return self._engine.check(table, columns, prior, with_evidence, listener), index


def check(
    texts: Texts,
    *,
    prior: float | None = None,
    text_column: str | None = None,
    title_column: str | None = None,
    progress: bool | None = None,
    **config: Unpack[Config],
) -> pd.DataFrame:
    """Each text's verdict, probability and scores, as `Newsroom.check` gives them.

    It loads the models for this call alone. For many small calls, keep a `Newsroom`.
    """
    return Newsroom(**config).check(
        texts, prior=prior, text_column=text_column, title_column=title_column, progress=progress
    )

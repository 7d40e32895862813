"""The agents' scores as features for scikit-learn."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from newsjury._errors import UsageError
from newsjury._listener import Listener, warn
from newsjury._newsroom import Newsroom, Texts
from newsjury._settings import Config, Name, Readout

__all__ = ["AgentScores"]


class AgentScores(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns texts into one score from 0 to 1 for each agent, as `agents extract` does.

    It learns nothing from the rows, so it leaks nothing between folds, and the cache of readings
    has the model read each text once for all of them. A text that cannot be scored gives NaN.

    X is a list or a Series of texts, or a DataFrame, whose headlines are read too. `with_cues`
    adds the eight counted cues, which are all that the readout "cues" gives. The other parameters
    are those of `Newsroom` and its `extract`.
    """

    _seated: tuple[Config, Newsroom] | None = None

    def __init__(
        self,
        *,
        panel: Name | None = None,
        model: Name | None = None,
        readout: Readout | None = None,
        probes: Name | None = None,
        endpoint: str | None = None,
        with_cues: bool = False,
        text_column: str | None = None,
        title_column: str | None = None,
        threads: int | None = None,
        cache: Name | None = None,
        progress: bool | None = None,
    ) -> None:
        self.panel = panel
        self.model = model
        self.readout = readout
        self.probes = probes
        self.endpoint = endpoint
        self.with_cues = with_cues
        self.text_column = text_column
        self.title_column = title_column
        self.threads = threads
        self.cache = cache
        self.progress = progress

    def fit(self, X: Texts, y: Any = None) -> AgentScores:
        """Fetches the model, and notes what makes the scores in `fingerprint_`."""
        # A file may have been fitted again under its name.
        self._seated = None
        self.fingerprint_ = self._features()[1]
        return self

    def transform(self, X: Texts) -> NDArray[np.float64]:
        names, fingerprint = self._features()
        if fingerprint != getattr(self, "fingerprint_", fingerprint):
            raise UsageError(
                "the model, panel, probes or readout are not those that this transformer was "
                "fitted with, so its scores would mean something else; fit it again"
            )
        table = self._newsroom().extract(
            X,
            text_column=self.text_column,
            title_column=self.title_column,
            no_labels=True,
            progress=self.progress,
        )
        if len(errors := table["error"].dropna()):
            warn(f"{len(errors)} of {len(table)} rows have NaN for scores: {errors.iloc[0]}")
        scores: NDArray[np.float64] = table[names].to_numpy(dtype=float, copy=True)
        return scores

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        return np.asarray(self._features()[0], dtype=object)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "_seated"}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.allow_nan = True
        return tags

    def _newsroom(self) -> Newsroom:
        config = Config(panel=self.panel, model=self.model, readout=self.readout)
        config |= Config(probes=self.probes, endpoint=self.endpoint)
        config |= Config(threads=self.threads, cache=self.cache)
        if self._seated is None or self._seated[0] != config:
            self._seated = config, Newsroom(**config)
        return self._seated[1]

    def _features(self) -> tuple[list[str], str]:
        with Listener(progress=self.progress) as listener:
            agents, cues, fingerprint = self._newsroom()._engine.features(listener)
        return agents + cues if self.with_cues or not agents else agents, fingerprint

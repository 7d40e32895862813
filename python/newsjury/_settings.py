"""The commands' flags as keywords."""

import os
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypedDict

Name = str | os.PathLike[str]
Readout = Literal["probe", "answer", "answer-json", "generate", "cues", "classic"]


class Config(TypedDict, total=False):
    """What judges the texts. Each key is the flag of that name, and None is its default.

    `cache` is the folder of the readings, which the commands take from NEWSJURY_CACHE.
    """

    panel: Name | None
    model: Name | None
    readout: Readout | None
    probes: Name | None
    techniques: Name | None
    ensemble: Name | None
    archive: Name | None
    cache: Name | None
    threads: int | None
    endpoint: str | None
    concurrency: int | None
    requests_per_minute: int | None
    timeout: int | None
    retries: int | None


class Columns(NamedTuple):
    """Which column holds what, where its name is not a usual one."""

    text_column: str | None = None
    title_column: str | None = None
    id_column: str | None = None
    label_column: str | None = None
    label_map: Sequence[tuple[str, str]] = ()
    no_labels: bool = False
    keep: Sequence[str] = ()


def settings_of(config: Config) -> dict[str, Any]:
    """Every key, for the extension."""
    settings: dict[str, Any] = dict.fromkeys(Config.__annotations__)
    for key, value in config.items():
        if key not in settings:
            raise TypeError(f"there is no setting {key!r}; there are {', '.join(settings)}")
        settings[key] = os.fspath(value) if isinstance(value, os.PathLike) else value
    # By this variable joblib and Spark tell each of their workers its share of the cores.
    share = os.environ.get("OMP_NUM_THREADS", "")
    if settings["threads"] is None and share.isdecimal():
        settings["threads"] = int(share) or None
    return settings

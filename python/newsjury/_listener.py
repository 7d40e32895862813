"""A call's progress as a bar, and its notices as warnings and log records."""

import logging
import os
import sys
import warnings
from types import FrameType

from newsjury._errors import NewsjuryWarning, with_keywords

_LOG = logging.getLogger("newsjury")
_FOLDER = os.path.dirname(__file__) + os.sep


class Listener:
    """The bar shows after a second. By default it needs a terminal or a notebook."""

    def __init__(self, rows: int = 0, progress: bool | None = None) -> None:
        from tqdm import tqdm

        if progress is None:
            progress = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
        self._is_watched = progress
        hidden = not (progress and rows)
        self._bar = tqdm(total=rows, unit=" texts", delay=1, leave=False, disable=hidden)

    def __enter__(self) -> "Listener":
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()

    def advance(self, rows: int) -> None:
        if rows:
            self._bar.update(rows)

    def notice(self, line: str) -> None:
        message = with_keywords(line.rstrip().removeprefix("warning: "))
        if line.startswith("warning: "):
            warn(message)
            return
        _LOG.info("%s", message)
        # Otherwise a download would pass in silence.
        if self._is_watched and not _LOG.isEnabledFor(logging.INFO):
            self._bar.write(message, file=sys.stderr)


def warn(message: str) -> None:
    """At the line that called this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_code.co_filename.startswith(_FOLDER):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, NewsjuryWarning, stacklevel=level)

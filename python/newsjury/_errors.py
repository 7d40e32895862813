"""What stops a call, and what it warns of. A row that cannot be judged does neither."""

import re

_KEYWORDS = (
    "text-column|title-column|id-column|label-column|label-map|no-labels|keep|prior|panel|model|"
    "readout|probes|techniques|ensemble|archive|threads|endpoint|concurrency|requests-per-minute|"
    "timeout|retries"
)
# A command between backticks is passed over, since its flags stay flags.
_FLAG = re.compile(rf"`[^`]*`|(?<![\w-])--({_KEYWORDS})(?![\w-])")


def with_keywords(message: str) -> str:
    """The library's messages name flags, and here each of those is a keyword."""
    return _FLAG.sub(lambda it: f"`{it[1].replace('-', '_')}`" if it[1] else it[0], message)


class Error(Exception):
    """The work could not be done, as when a model cannot be fetched."""

    def __str__(self) -> str:
        return with_keywords(super().__str__())


class UsageError(Error, ValueError):
    """The settings do not go together, or the table does not suit them."""


class NewsjuryWarning(UserWarning):
    """What a command would warn of, such as empty or repeated texts."""

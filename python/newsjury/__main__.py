"""`python -m newsjury` is the command `newsjury`."""

import sys

from newsjury._commands import newsjury

sys.exit(newsjury())

"""Tells how far a news text reads like unreliable news, and why, on your own machine.

    import newsjury

    verdicts = newsjury.check(articles)     # a list of texts, a Series or a DataFrame

`newsjury.sklearn.AgentScores` is a scikit-learn transformer of the agents' scores.
"""

from newsjury._errors import Error, NewsjuryWarning, UsageError
from newsjury._native import __version__
from newsjury._newsroom import Newsroom, check
from newsjury._settings import Config

__all__ = ["Config", "Error", "NewsjuryWarning", "Newsroom", "UsageError", "__version__", "check"]

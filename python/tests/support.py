"""What the tests share. They run on an installed wheel; see scripts/test-python.sh."""

import os
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path
from unittest import mock

import pandas as pd

import newsjury

SAMPLES = Path(__file__).resolve().parents[2] / "data" / "samples"
COMMANDS = Path(sys.executable).parent
AGENTS = ["style", "sentiment", "vocabulary", "coherence"]


def articles(count: int) -> pd.DataFrame:
    return pd.read_csv(SAMPLES / "articles.csv", nrows=count)


def run(command: str, *arguments: object) -> subprocess.CompletedProcess[str]:
    words = [str(COMMANDS / command), *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, stdin=subprocess.DEVNULL)


class Case(unittest.TestCase):
    """Each test has its own cache, and no archive."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        own = {"NEWSJURY_CACHE": str(self.folder / "cache"), "XDG_DATA_HOME": folder.name}
        environment = mock.patch.dict(os.environ, own)
        environment.start()
        self.addCleanup(environment.stop)
        warnings.simplefilter("ignore", newsjury.NewsjuryWarning)

"""The three commands. They run inside the extension, so the wheel holds their code only once."""

import signal
import sys

from newsjury import _native


def _run(name: str) -> int:
    # Python's handler would only take note of Ctrl-C, for when the command has ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    arguments = sys.argv[1:]
    launch = sys.orig_argv[1 : len(sys.orig_argv) - len(arguments)]
    return _native.run(name, sys.executable, launch, arguments)


def agents() -> int:
    return _run("agents")


def ensemble() -> int:
    return _run("ensemble")


def newsjury() -> int:
    return _run("newsjury")

"""Signals, the GIL, the progress bar and the commands."""

import contextlib
import io
import json
import signal
import socket
import subprocess
import sys
import threading
from functools import partial
from unittest import mock

from support import COMMANDS, Case, run
from tqdm import tqdm

import newsjury


class Process(Case):
    def test_other_threads_run_during_a_call_and_ctrl_c_ends_it(self) -> None:
        """The server never answers, and can send the signal only if the GIL is free."""
        with socket.create_server(("127.0.0.1", 0)) as server, contextlib.ExitStack() as held:

            def interrupt() -> None:
                held.enter_context(server.accept()[0])
                signal.raise_signal(signal.SIGINT)

            self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
            signal.signal(signal.SIGINT, signal.default_int_handler)
            threading.Thread(target=interrupt, daemon=True).start()
            url = f"http://127.0.0.1:{server.getsockname()[1]}/v1"
            newsroom = newsjury.Newsroom(endpoint=url, model="any", retries=0)
            self.assertRaises(KeyboardInterrupt, newsroom.extract, ["A text."])

    def test_the_bar_counts_the_texts_only_where_it_is_wanted(self) -> None:
        def at_once(**options: object) -> object:
            return tqdm(**options | {"delay": 0, "mininterval": 0})

        def shown(progress: bool | None) -> str:
            with (
                contextlib.redirect_stderr(io.StringIO()) as screen,
                mock.patch("tqdm.tqdm", at_once),
            ):
                newsjury.Newsroom(readout="cues").extract(["A", "B", "C"], progress=progress)
            return screen.getvalue()

        self.assertIn("3/3", shown(True))
        self.assertEqual(shown(None), "")

    def test_the_commands_have_their_names_and_exit_statuses(self) -> None:
        for name in ["agents", "ensemble", "newsjury"]:
            self.assertEqual(run(name, "--version").stdout, f"{name} {newsjury.__version__}\n")
        refused = run("ensemble", "train", self.folder / "no\udcff.csv", "-o", self.folder / "run")
        self.assertEqual((refused.returncode, refused.stderr[:18]), (2, "error: cannot read"))

    def test_ctrl_c_ends_a_command(self) -> None:
        command = [str(COMMANDS / "agents"), "extract", "--readout=cues"]
        heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, preexec_fn=heed) as child:
            assert child.stdin and child.stdout
            child.stdin.write(b'{"id": "one", "text": "A text."}\n')
            child.stdin.flush()
            self.assertEqual(json.loads(child.stdout.readline())["id"], "one")
            child.send_signal(signal.SIGINT)
            self.assertEqual(child.wait(), -signal.SIGINT)

    def test_the_commands_start_without_pandas(self) -> None:
        program = "import sys, newsjury._commands; sys.exit('pandas' in sys.modules)"
        self.assertEqual(subprocess.run([sys.executable, "-c", program]).returncode, 0)

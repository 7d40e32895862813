#!/usr/bin/env python3
"""Measures `newsjury serve`: fifty clients at once, its memory, and a queue of 10,000 rows.

Linux only. Example: cargo build --release && python scripts/benchmark_desk.py DATA
"""

import json
import os
import statistics
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from corpora import read_table
from product import BINARIES, Finding, arguments, show

CLIENTS = 50
ROUNDS = 6
QUEUE_ROWS = 10_000
REPEATS = 9
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass
class Desk:
    link: str
    process_id: int

    def call(self, path: str, body: object = None) -> tuple[int, bytes, float]:
        """The status, the answer, and the seconds that it took."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        started = time.perf_counter()
        try:
            reply = DIRECT.open(self.link + path, data)
        except urllib.error.HTTPError as refusal:
            reply = refusal
        return reply.status, reply.read(), time.perf_counter() - started

    def timing(self, what: str, path: str, bodies: Sequence[object] = (None,) * REPEATS) -> Finding:
        replies = [self.call(path, body) for body in bodies]
        if any(status != 200 for status, _, _ in replies):
            raise SystemExit(f"{path} failed")
        return {"what": what, "median seconds": statistics.median(it[2] for it in replies)}

    def megabytes(self) -> float:
        status = Path(f"/proc/{self.process_id}/status").read_text()
        return int(status.partition("VmRSS:")[2].split()[0]) / 1024

    def finish_queue(self) -> None:
        while json.loads(self.call("api/queues")[1])["queues"][0]["done"] < QUEUE_ROWS:
            time.sleep(1)


@contextmanager
def serving() -> Iterator[Desk]:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(BINARIES / "newsjury"), "serve", "--port", "0"]
        with subprocess.Popen(
            [*command, "--database", f"{folder}/desk.sqlite"],
            stdout=subprocess.PIPE,
            env=os.environ | {"NEWSJURY_CACHE": folder, "NEWSJURY_TOKEN": ""},
            text=True,
        ) as process:
            try:
                yield Desk(next(iter(process.stdout or [])).strip(), process.pid)
            finally:
                process.kill()


def crowd(desk: Desk, articles: list[Finding]) -> None:
    alone = [desk.call("api/check", article)[1] for article in articles]
    rounds = []
    for _ in range(ROUNDS):
        with ThreadPoolExecutor(CLIENTS) as clients:
            replies = list(clients.map(lambda article: desk.call("api/check", article), articles))
        refusals = [seconds for status, _, seconds in replies if status == 429]
        right = sum(reply[1] == own for reply, own in zip(replies, alone, strict=True))
        rounds.append(
            {
                "right": right,
                "429": len(refusals),
                "other": CLIENTS - right - len(refusals),
                "slowest 429, seconds": max(refusals, default=None),
                "megabytes": desk.megabytes(),
            }
        )
    show(f"{CLIENTS} clients at once", rounds)


def queue(desk: Desk, articles: list[Finding]) -> None:
    """The rows repeat the articles, so all but the first come from the cache."""
    few = articles[:REPEATS]
    rows = [desk.timing("check, idle", "api/check", few)]
    table = pd.DataFrame(articles * (QUEUE_ROWS // len(articles))).drop(columns="id")
    seconds = desk.call("api/queues?name=queue.csv", table.to_csv(index=False).encode())[2]
    rows.append({"what": "upload, once", "median seconds": seconds})
    rows.append(desk.timing("check, while the queue runs", "api/check", few))
    desk.finish_queue()
    for what, path in [
        ("a page by risk", "api/queues/1/rows?order=highest"),
        ("a page by agent", "api/queues/1/rows?order=highest&agent=style&at_least=0.5"),
        ("a search", "api/queues/1/rows?search=zebra"),
        ("the results", "api/queues/1/results.csv"),
        ("the progress", "api/queues"),
    ]:
        rows.append(desk.timing(what, path))
    rows.append(desk.timing("claims", "api/claims", few))
    rows.append(desk.timing("the other panels", "api/panels", few))
    show(f"A queue of {QUEUE_ROWS} rows", rows)
    print(f"With every model loaded: {desk.megabytes():.0f} MB")


def main() -> None:
    table = read_table(arguments(__doc__).parse_args().data / "isot-head" / "True.csv")
    articles = [
        {"id": str(row.Index), "title": row.title, "text": row.text}
        for row in table.head(2 * CLIENTS).itertuples()
    ]
    with serving() as desk:
        crowd(desk, articles[:CLIENTS])
        queue(desk, articles)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Measures `newsjury serve`: fifty clients at once, its memory, and a queue of 100,000 rows.

Linux only. Example: cargo build --release && python scripts/benchmark_desk.py DATA
"""

import json
import os
import random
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
from measure_list import on_cues
from product import BINARIES, Finding, run_parts, show

CLIENTS = 50
ROUNDS = 6
QUEUE_ROWS = 100_000
ROW_SENTENCES = 8
REPEATS = 9
PAGES = {
    "a page by priority": "api/rows?queue=1&stories=true&order=priority",
    "a page by risk": "api/queues/1/rows?order=highest&offset=50000",
    "a page with filters": "api/queues/1/rows?order=highest&at_least=0.5&marked=false",
    "the chart": "api/chart/0?queue=1",
    "the progress": "api/queues",
}
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def summary(what: str, seconds: Sequence[float]) -> Finding:
    figures = {"median seconds": statistics.median(seconds), "slowest": max(seconds)}
    return {"what": what, "times": len(seconds), **figures}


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
        return summary(what, [it[2] for it in replies])

    def megabytes(self) -> float:
        status = Path(f"/proc/{self.process_id}/status").read_text()
        return int(status.partition("VmRSS:")[2].split()[0]) / 1024

    def is_scoring(self) -> bool:
        return bool(json.loads(self.call("api/queues")[1])["queues"][0]["done"] < QUEUE_ROWS)


@contextmanager
def serving(*flags: str) -> Iterator[Desk]:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(BINARIES / "newsjury"), "serve", "--port", "0", *flags]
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


def wire_reports(data: Path) -> list[Finding]:
    table = read_table(data / "isot-head" / "True.csv")
    return [
        {"id": str(row.Index), "title": row.title, "text": row.text} for row in table.itertuples()
    ]


def upload(desk: Desk, articles: list[Finding]) -> Finding:
    """Each row is drawn from the articles' sentences, so that none is cached or a copy."""
    sentences = [sentence for it in articles for sentence in it["text"].split(". ")]
    draw = random.Random(0).choices
    texts = [". ".join(draw(sentences, k=ROW_SENTENCES)) for _ in range(QUEUE_ROWS)]
    file = pd.DataFrame({"text": texts}).to_csv(index=False).encode()
    status, _, seconds = desk.call("api/queues?name=queue.csv", file)
    if status != 201:
        raise SystemExit("the upload failed")
    return summary(f"uploading {len(file) // 10**6} MB", [seconds])


def clients(data: Path, _: Path) -> None:
    with serving() as desk:
        articles = wire_reports(data)
        crowd(desk, articles[:CLIENTS])
        few = articles[CLIENTS:][:REPEATS]
        show("One article", [desk.timing(it, f"api/{it}", few) for it in ["claims", "panels"]])
        print(f"With every model loaded: {desk.megabytes():.0f} MB")


def beside_the_model(data: Path, _: Path) -> None:
    """The model takes every core, and will not finish."""
    articles = wire_reports(data)
    with serving("--check-only") as desk:
        rows = [desk.timing("check, idle", "api/check", articles[:REPEATS]), upload(desk, articles)]
        rows += [desk.timing(what, path) for what, path in PAGES.items()]
        rows.append(desk.timing("check", "api/check", articles[REPEATS:][:REPEATS]))
        show(f"While the model reads {QUEUE_ROWS} rows, in {desk.megabytes():.0f} MB", rows)


def to_the_end(data: Path, work: Path) -> None:
    """The cues are quick, so the database is written to all the time, and ends up full."""
    with serving("--check-only", *on_cues(work)) as desk:
        rows = [upload(desk, wire_reports(data))]
        seconds: dict[str, list[float]] = {what: [] for what in PAGES}
        while desk.is_scoring():
            for what, path in PAGES.items():
                seconds[what].append(desk.timing(what, path, [None])["slowest"])
            time.sleep(1)
        rows += [summary(*times) for times in seconds.items()]
        rows.append(desk.timing("a search, new and again", "api/rows?search=zebra"))
        rows.append(desk.timing("the list as a workbook", "api/list/xlsx", [None]))
        show(f"While the cues score {QUEUE_ROWS} rows, in {desk.megabytes():.0f} MB", rows)


if __name__ == "__main__":
    run_parts(__doc__, {"clients": clients, "model": beside_the_model, "cues": to_the_end}, "desk")

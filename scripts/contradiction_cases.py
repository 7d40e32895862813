"""Reliable reports, untouched and with one contradicting sentence put in."""

import random
import re
import zlib
from pathlib import Path
from typing import Any

import pandas as pd
from corpora import read_table
from product import ROOT

Case = dict[str, Any]

SENTENCE_END = re.compile(r"[a-z]{3}\.(?=\s+[A-Z“\"]|\s*$)")
PLAIN_SENTENCE = re.compile(r"(?m)(?:^|(?<=[a-z]{3}\. ))[A-Z][^\n.\"“”]{60,240}[a-z]{3}\.(?= |$)")
AUXILIARY = re.compile(r"\b(?:is|are|was|were|has|have|will)(?= (?!not|never|no )[a-z])")
# The sentence goes at least this many characters from the one that it contradicts.
DISTANCE = 100
UNTOUCHED, COPIES, FACT_CHECKS = 400, 100, 80


def with_sentence(report: Case, sentence: str, field: str, start: int, end: int) -> Case:
    """`pair` gets the field and the range of the contradicted sentence, and of the new one."""
    text = report["text"]

    def is_free(at: int) -> bool:
        is_quoted = text[:at].count("“") > text[:at].count("”") or text[:at].count('"') % 2
        return not is_quoted and (field == "title" or not start - DISTANCE < at < end + DISTANCE)

    places = [found.end() for found in SENTENCE_END.finditer(text) if is_free(found.end())]
    at = random.Random(report["story"]).choice(places or [len(text)])
    added = f"\n\n{sentence}\n\n"
    shift = len(added) if field == "text" and at <= start else 0
    pair = [(field, start + shift, end + shift), ("text", at, at + len(added))]
    return report | {"text": text[:at] + added + text[at:], "pair": pair}


def negated(report: Case) -> Case | None:
    """One of its sentences once more, with a "not" in it."""
    plain = [it for it in PLAIN_SENTENCE.finditer(report["text"]) if AUXILIARY.search(it[0][:60])]
    if not plain:
        return None
    found = random.Random(report["story"]).choice(plain)
    sentence = AUXILIARY.sub(r"\g<0> not", found[0], count=1)
    return with_sentence(report, sentence, "text", *found.span()) | {"corpus": "negated copy"}


def cases(data: Path) -> pd.DataFrame:
    reports = {
        f"{name}-{row['id']}": row | {"story": f"{name}-{row['id']}", "corpus": "untouched"}
        for name in ["allsides", "worldwide", "debunks"]
        for row in read_table(data / "reliable" / f"{name}.csv").to_dict("records")
    }
    shuffled = sorted(reports, key=lambda story: zlib.crc32(story.encode()))
    news = [reports[story] for story in shuffled if not story.startswith("debunks")]
    checks = [reports[story] for story in shuffled if story.startswith("debunks")]
    written = [
        with_sentence(reports[row.report], row.text, row.field, row.start, row.end)
        | {"corpus": "reworded", "kind": row.kind}
        for row in read_table(ROOT / "data" / "own" / "contradictions.jsonl").itertuples()
    ]
    copies = filter(None, map(negated, news[:COPIES]))
    fact_checks = [report | {"corpus": "untouched fact-checks"} for report in checks[:FACT_CHECKS]]
    table = pd.DataFrame([*written, *copies, *news[:UNTOUCHED], *fact_checks])
    return table[["corpus", "story", "kind", "title", "text", "pair"]]

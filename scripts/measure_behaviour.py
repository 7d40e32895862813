"""Whether the agents are distinct, the evidence is real, and the limits are flagged."""

import random
import re
from pathlib import Path
from typing import Any

import pandas as pd
from corpora import read_isot, read_news, read_table
from product import AGENTS, ROOT, Finding, check, findings, shares, show, verdicts
from sklearn.metrics import roc_auc_score
from tasks import FOREIGN, foreign

SAMPLES = ROOT / "data" / "samples"
SENTENCE = re.compile(r"\S.{20,}?[.!?][\"”]?(?=\s|[A-Z][a-z]|$)", re.DOTALL)


def distinct_agents(work: Path, model: str) -> None:
    stories = read_table(ROOT / "data" / "contrast" / "news-held-out.jsonl")
    scores = verdicts(stories, work / "contrast.csv", "--model", model).set_index(
        ["dimension", "story"]
    )[AGENTS]
    rows: list[dict[str, Any]] = []
    for agent in AGENTS:
        rises = scores.loc[agent] - scores.loc["base"]
        own = int(((rises.idxmax(axis=1) == agent) & (rises[agent] > 0)).sum())
        rows.append(
            {"edited": agent, "stories": len(rises), "own agent rises most": own, **rises.mean()}
        )
    share = sum(row["own agent rises most"] for row in rows) / sum(row["stories"] for row in rows)
    show(f"{model}: held-out contrast stories, mean rises (own agent most: {share:.1%})", rows)


def without(article: dict[str, str], field: str, start: int, end: int) -> dict[str, str]:
    return article | {field: article[field][:start] + article[field][end:]}


def deletions(
    article: dict[str, str], finding: Finding, draw: random.Random
) -> list[dict[str, str]]:
    """Per agent, the article without its top sentence, and without another that was read."""
    sides = [*finding["evidence"].values(), *finding["counter_evidence"].values()]
    read_to = max(quote["end"] for side in sides for quote in side if quote["field"] == "text")
    spans = [
        found.span() for found in SENTENCE.finditer(article["text"]) if found.start() < read_to
    ]
    draw.shuffle(spans)
    edited = []
    for agent, quotes in finding["evidence"].items():
        top = quotes[0]
        apart = [
            (a, b)
            for a, b in spans
            if top["field"] == "title" or b <= top["start"] or a >= top["end"]
        ]
        if apart:
            for deleted, span in [
                ("top", (top["field"], top["start"], top["end"])),
                ("random", ("text", *apart[0])),
            ]:
                edited.append(without(article, *span) | {"agent": agent, "deleted": deleted})
    return edited


def evidence(data: Path, work: Path) -> None:
    tables = {
        "isot-head": read_isot(data / "isot-head"),
        "samples": read_table(SAMPLES / "articles.csv"),
    }
    draw, rows = random.Random(0), []
    for name, table in tables.items():
        fakes = table[table["label"] == "fake"].sample(25, random_state=0)
        found = check(fakes, work / "flagged.csv")
        edited = [
            version
            for article, finding in zip(fakes.to_dict("records"), found, strict=True)
            if finding["verdict"] == "fake" and all(finding["evidence"].values())
            for version in deletions(article, finding, draw)
        ]
        judged = verdicts(pd.DataFrame(edited), work / "deleted.csv")
        judged["score"] = [row[row["agent"]] for _, row in judged.iterrows()]
        scores = judged.pivot(index=["id", "agent"], columns="deleted", values="score").dropna()
        margins = scores["random"] - scores["top"]
        highest = [
            (article, max(finding["scores"], key=finding["scores"].get))
            for article, finding in zip(fakes["id"], found, strict=True)
        ]
        rows.append(
            {
                "fakes of": name,
                "flagged": len(margins.groupby("id")),
                "any one agent": (margins > 0).mean(),
                "the highest agent": (margins[margins.index.isin(highest)] > 0).mean(),
                "the agents' mean": (margins.groupby("id").mean() > 0).mean(),
            }
        )
    show("Deleting the top sentence lowers the score more than deleting a random one", rows)


def limits(data: Path, work: Path) -> None:
    """What `check` says with no flags. Nothing was fitted or tuned on any of these rows."""
    tables = {
        f"samples, {k}": rows for k, rows in read_table(SAMPLES / "articles.csv").groupby("label")
    }
    other = pd.concat(
        read_table(SAMPLES / f"{name}.jsonl") for name in ["not-news", "not-news-more"]
    )
    is_english = other["language"].fillna("en") == "en"
    tables["not news, English"] = other[is_english].assign(title="")
    tables["not news, other languages"] = other[~is_english].assign(title="")
    tables |= {
        f"isot-head, {k}": rows for k, rows in read_isot(data / "isot-head").groupby("label")
    }
    tables["ppn"] = read_news(data, "ppn")
    rows = [shares(name, findings(table, work / "limits.csv")) for name, table in tables.items()]
    show("What check says", rows)


def languages(data: Path, work: Path) -> None:
    rows = []
    for code in FOREIGN:
        table = foreign(data, code).held_out
        judged = verdicts(table, work / "foreign.csv", "--model", "multilingual")
        figure = {"AUC": roc_auc_score(judged["label"] == "fake", judged["probability"])}
        found = findings(table, work / "foreign.csv").groupby("label")
        rows += [shares(f"{code}, {label}", part) | figure for label, part in found]
    show("What check says of held-out rows in other languages", rows)

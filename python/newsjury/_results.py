"""Findings and scores as DataFrames."""

import json
from typing import Any

import pandas as pd

_MATCH = ["claim", "rating", "ruling", "stance", "publisher", "url", "probability"]


def verdicts(
    lines: list[str], agents: list[str], labels: list[str], index: pd.Index
) -> pd.DataFrame:
    """The columns of the desk's results. Each has its type, even if all its cells are missing."""
    findings: list[dict[str, Any]] = [json.loads(line) for line in lines]
    columns = {}

    def add(name: str, kind: type, values: list[Any] | None = None) -> None:
        values = [it.get(name) for it in findings] if values is None else values
        columns[name] = pd.Series(values, dtype=kind)

    add("verdict", object)
    add("probability", float)
    add("confidence", float)
    for label in labels if len(labels) > 2 else []:
        shares = [it.get("probabilities", {}).get(label) for it in findings]
        add(f"probability_{label}", float, shares)
    add("mean_score", float)
    add("needs_review", bool)
    reasons = [[reason["message"] for reason in it["review_reasons"]] for it in findings]
    add("review_reasons", object, ["; ".join(it) or None for it in reasons])
    for agent in agents:
        add(agent, float, [it["scores"].get(agent) for it in findings])
    add("language", object)
    add("cut", bool)
    add("error", object)
    add("model", object)
    if any("matches" in it for it in findings):
        firsts = [(it.get("matches") or [{}])[0] for it in findings]
        for field in _MATCH:
            kind = float if field == "probability" else object
            add(f"match_{field}", kind, [it.get(field) for it in firsts])
    return pd.DataFrame(columns).set_axis(index)


def scores(lines: list[str], numbers: list[str], index: pd.Index) -> pd.DataFrame:
    """The columns of a scores file, of which `numbers` are the agents' and the cues'."""
    rows: list[dict[str, Any]] = [json.loads(line) for line in lines]
    for row in rows:
        row["labels"] = "|".join(row["labels"])
    table = pd.DataFrame(rows, columns=None if rows else ["id", "label", *numbers, "error"])
    return table.astype(dict.fromkeys(numbers, float)).set_axis(index)

#!/usr/bin/env python3
"""Fits the heads for stance and for self-contradiction, or measures those that ship.

Half of the stories are for fitting, and the figures come from the rest. Build before each run:
  cargo build --release --example entailment
  python scripts/fit_entailment.py DATA --fit    # writes data/entailment.json
  python scripts/fit_entailment.py DATA
"""

import json
import zlib
from pathlib import Path
from typing import Any

import contradiction_cases
import numpy as np
import pandas as pd
import stance_cases
from product import ROOT, arguments, run, show
from scipy.optimize import minimize
from scipy.special import expit

Head = dict[str, Any]

RIDGE = 0.25
# No sign of stance may speak for asserting, and these must weigh at least so much against it. The
# fact-checks come from three publishers, and a free fit tells them by their house style alone.
LEAST_AGAINST = {
    "denial": 5.0,
    "headline_denial": 5.0,
    "quoted": 2.0,
    "saying": 1.0,
    "doubt": 2.5,
    "rest_denial": 1.7,
    "rest_doubt": 0.5,
    "unentailed_in_body": 0.5,
}
# Only these can show a denial. A fact-checker's style cannot: it may just as well confirm a claim.
LEAST_FOR_DENYING = {
    "denial": 0.0,
    "headline_denial": 2.0,
    "rest_denial": 0.0,
    "reversal": 0.0,
    "negation": 0.0,
    "contradiction": 0.0,
    "contradicting_negation": 1.0,
}
# What each corpus's rows of a label weigh together. To blame a denial is the worst mistake.
LABEL_WEIGHTS = {"asserts": 100, "denies": 150, "reports": 30, stance_cases.OTHER: 100}
# The share of the untouched fitting reports in which a contradiction may be shown.
FALSE_ALARMS = 0.035


def read(table: pd.DataFrame, path: Path, is_fitting: bool) -> pd.DataFrame:
    """One half of the cases, with what the library says of each."""
    is_even = table["story"].map(lambda story: zlib.crc32(story.encode()) % 2 == 0)
    half = table[is_even == is_fitting].reset_index(drop=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    half.to_json(path, orient="records", lines=True)
    lines = run("examples/entailment", path).stdout.split("\n")
    return half.join(pd.DataFrame(json.loads(line) for line in lines if line))


def fit(signs: pd.DataFrame, labels: Any, weights: Any = 1.0, most: Any = None) -> Head:
    """A ridge logistic regression. `most` bounds each weight from above."""
    x, y = signs.assign(bias=1.0).to_numpy(), np.asarray(labels, float)
    penalty = np.append(np.full(signs.shape[1], RIDGE), 0)

    def loss(w: Any) -> tuple[float, Any]:
        z = x @ w
        value = np.sum(weights * (np.logaddexp(0, z) - y * z)) + penalty @ w**2
        return value, x.T @ (weights * (expit(z) - y)) + 2 * penalty * w

    bounds = [(None, it) for it in [*most, None]] if most else None
    *own, bias = minimize(loss, np.zeros(x.shape[1]), jac=True, bounds=bounds).x.round(3).tolist()
    return {"bias": bias, "weights": dict(zip(signs, own, strict=True))}


def fit_stance(table: pd.DataFrame) -> dict[str, Head]:
    table = table.dropna(subset="signs").reset_index(drop=True)
    signs, label = pd.DataFrame(list(table["signs"])), table["label"]
    sizes = table.groupby(["corpus", "label"])["label"].transform("size").clip(lower=50)
    weights = (label.map(LABEL_WEIGHTS) / sizes).to_numpy()
    most = [-LEAST_AGAINST.get(name, 0.0) for name in signs]
    is_known = label.isin(["denies", "reports"])
    # The bounds are upper ones, so this is fitted for reporting and then turned round.
    most_for_reporting = [-least for least in LEAST_FOR_DENYING.values()]
    known = signs.loc[is_known, list(LEAST_FOR_DENYING)]
    reports = fit(known, label[is_known] == "reports", most=most_for_reporting)
    turned = {name: abs(weight) for name, weight in reports["weights"].items()}
    return {
        "asserts": fit(signs, label == "asserts", weights, most),
        "denies": {"bias": -reports["bias"], "weights": turned},
    }


def is_put_in(spans: list[dict[str, Any]] | None, pair: Any) -> bool:
    """Whether the two spans are the new sentence and the one that it was written against."""

    def meets(span: dict[str, Any], field: str, start: int, end: int) -> bool:
        return bool(span["field"] == field and span["start"] < end and start < span["end"])

    orders = [spans, spans[::-1]] if spans and isinstance(pair, list) else []
    return any(meets(one, *pair[0]) and meets(other, *pair[1]) for one, other in orders)


def fit_contradiction(table: pd.DataFrame) -> dict[str, Any]:
    rows = [
        {"corpus": case.corpus, "story": case.story, **signs}
        for case in table[table["corpus"] != "negated copy"].itertuples()
        for spans, signs in case.pairs
        if case.corpus != "reworded" or is_put_in(spans, case.pair)
    ]
    pairs = pd.DataFrame(rows)
    signs = pairs.drop(columns=["corpus", "story"])
    head = fit(signs, pairs["corpus"] == "reworded")
    pairs["probability"] = expit(signs @ pd.Series(head["weights"]) + head["bias"])
    highest = pairs[pairs["corpus"] == "untouched"].groupby("story")["probability"].max()
    return {"contradicts": head, "contradicts_from": round(highest.quantile(1 - FALSE_ALARMS), 3)}


def measure(stances: pd.DataFrame, reports: pd.DataFrame) -> None:
    show(
        "Stance: the share of the cases that is given each",
        [
            {"corpus": corpus, "label": label, "cases": len(group)}
            | {it: (group["stance"] == it).mean() for it in ["asserts", "denies", "reports"]}
            for (corpus, label), group in stances.groupby(["corpus", "label"])
        ],
    )
    reports["any shown"] = reports["shown"].notna()
    reports["right pair"] = list(map(is_put_in, reports["shown"], reports["pair"]))
    reports["a candidate"] = [
        any(is_put_in(spans, case.pair) for spans, _ in case.pairs) for case in reports.itertuples()
    ]
    groups = [*reports.groupby("corpus"), *reports.groupby("kind")]
    shares = ["any shown", "right pair", "a candidate"]
    show(
        "Self-contradiction: shares of the reports",
        [{"reports": name, "cases": len(it), **it[shares].mean()} for name, it in groups],
    )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--fit", action="store_true", help="fit the weights, and measure nothing")
    options = parser.parse_args()
    data, work = options.data, options.work / "entailment"
    stances = read(stance_cases.cases(data), work / "stances.jsonl", options.fit)
    reports = read(contradiction_cases.cases(data), work / "reports.jsonl", options.fit)
    if options.fit:
        weights = fit_stance(stances) | fit_contradiction(reports)
        (ROOT / "data" / "entailment.json").write_text(json.dumps(weights, indent=2) + "\n")
    else:
        measure(stances, reports)


if __name__ == "__main__":
    main()

"""How verdicts hold on a corpus that nothing was fitted, chosen or calibrated on."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from corpora import NEWS, write_tables
from product import AGENTS, findings, show, verdicts
from retrain import corpora_for, train
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline

# AMT's fakes are sober rewrites of real articles, which writing alone can hardly tell apart.
HEADLINE_CORPORA = [name for name in NEWS if name != "amt"]


def auc(table: pd.DataFrame, scores: Any) -> float:
    return float(roc_auc_score(table["label"] == "fake", scores))


def accuracy(judged: pd.DataFrame) -> float:
    return float((judged["verdict"] == judged["label"]).mean())


def calibration_error(judged: pd.DataFrame, positive: str = "fake") -> float:
    """Over ten equal bins of probability: the mean gap between probability and positives."""
    gaps = judged["probability"] - (judged["label"] == positive)
    bins = (judged["probability"] * 10).astype(int).clip(upper=9)
    return float(gaps.groupby(bins).sum().abs().sum() / len(judged))


def word_count_auc(training: pd.DataFrame, held_out: pd.DataFrame) -> float:
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    model = make_pipeline(words, LogisticRegression(C=10, max_iter=1000))
    model.fit(training["title"] + "\n" + training["text"], training["label"] == "fake")
    return auc(held_out, model.decision_function(held_out["title"] + "\n" + held_out["text"]))


def pooled(name: str, judged: pd.DataFrame) -> dict[str, Any]:
    in_doubt = judged["needs_review"]
    return {
        "pooled": name,
        "ECE": calibration_error(judged),
        "accuracy": accuracy(judged),
        "needs review": in_doubt.mean(),
        "accuracy of those": accuracy(judged[in_doubt]),
        "accuracy of the rest": accuracy(judged[~in_doubt]),
        "unfamiliar": (judged["said"] == "unfamiliar").mean(),
        "scores in 0.1-0.9": ((judged[AGENTS] - 0.5).abs() < 0.4).to_numpy().mean(),
    }


def transfer(data: Path, work: Path, model: str) -> None:
    corpora = corpora_for(data, model)
    paths = write_tables(corpora, work / model / "corpora")
    rows: list[dict[str, Any]] = []
    judged = {}
    for name in NEWS:
        others = [other for other in corpora if other != name]
        folder = work / model / f"without-{name}"
        print(
            f"without {name}:", train(model, [paths[other] for other in others], folder), flush=True
        )
        held_out = verdicts(corpora[name], folder / "held-out.csv", "--ensemble", folder)
        doubts = findings(corpora[name], folder / "held-out.csv", "--ensemble", folder)
        judged[name] = held_out.join(doubts[["said", "needs_review"]])
        training = pd.concat(corpora[other] for other in others)
        rows.append(
            {
                "left out": name,
                "rows": len(held_out),
                "AUC": auc(held_out, held_out["probability"]),
                "TF-IDF AUC": word_count_auc(training, held_out),
                "accuracy": accuracy(held_out),
                **{agent: auc(held_out, held_out[agent]) for agent in AGENTS},
            }
        )
    four = [row for row in rows if row["left out"] in HEADLINE_CORPORA]
    means = {
        key: np.mean([row[key] for row in four])
        for key in ["AUC", "TF-IDF AUC", "accuracy", *AGENTS]
    }
    show(f"{model}: one corpus left out", [*rows, {"left out": "mean without amt", **means}])
    groups = {"without amt": HEADLINE_CORPORA, "all five": NEWS}
    show(
        f"{model}: calibration and doubt",
        [
            pooled(name, pd.concat([judged[corpus] for corpus in group], ignore_index=True))
            for name, group in groups.items()
        ],
    )

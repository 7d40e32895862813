#!/usr/bin/env python3
"""Fits data/archive/matcher.json: the weights that turn a candidate's features into a probability.

The weights that are built in choose which candidates the cross-encoder reads, so after a change
to the features, fit, build and fit again.

Example: cargo build --release && python scripts/fit_matcher.py DATA
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matching import archive, lines, reports, tweets
from product import ROOT, arguments
from sklearn.linear_model import LogisticRegression

TERMS = ["cosine", "crowd_cosine", "shared_terms", "crowd_terms", "title_held", "missing_names"]
HEADS = {
    "terms": TERMS,
    "meaning": ["cosine", "crowd_cosine", "shared_names"],
    "reranked": [*TERMS, "relevance"],
}
# The shares that may get a match: of tweets without their own fact-check, and of reliable reports,
# by their headline and again by a sentence.
FALSE_TWEETS = 0.05
FALSE_REPORTS = 0.01


def candidates(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    found = lines(table, path, "archive", "search", "--features")
    return pd.DataFrame(
        {"row": row, "id": it["id"], "is_headline": it["is_headline"], **it["features"]}
        for row, own in enumerate(found)
        for it in own
    )


def head(pairs: pd.DataFrame, features: list[str]) -> dict[str, Any]:
    pairs = pairs.dropna(subset=features)
    # Each wrong candidate counts again for the case that the tweet has no fact-check at all.
    weights = np.where(pairs["is_right"], 1, 2)
    model = LogisticRegression(C=10, solver="newton-cholesky")
    model.fit(pairs[features], pairs["is_right"], weights)
    return {
        "bias": round(model.intercept_[0], 3),
        "weights": dict(zip(features, model.coef_[0].round(3), strict=True)),
    }


def log_odds_passed_by(share: float, pairs: pd.DataFrame, reranked: dict[str, Any]) -> float:
    """What the best candidate of this share of the rows exceeds."""
    weights = pd.Series(reranked["weights"])
    odds = (pairs[weights.index] @ weights + reranked["bias"]).fillna(-99)
    best = odds.groupby(pairs["row"]).max().reindex(range(pairs["row"].max() + 1), fill_value=-99)
    return float(best.quantile(1 - share))


def fit(posts: pd.DataFrame, matches: list[set[str]], articles: pd.DataFrame) -> dict[str, Any]:
    is_right = [id in matches[row] for row, id in zip(posts["row"], posts["id"], strict=True)]
    posts = posts.assign(is_right=is_right)
    heads = {name: head(posts, features) for name, features in HEADS.items()}
    cut = log_odds_passed_by(FALSE_TWEETS, posts[~posts["is_right"]], heads["reranked"])
    # A report that entails a claim does hold it. One that is short enough for a post has no shift.
    parts = articles[articles["entailment"] < 0.5]
    shifts = {
        name: round(min(cut - log_odds_passed_by(FALSE_REPORTS, own, heads["reranked"]), 0), 2)
        for name, own in [
            ("headline_shift", parts[parts["is_headline"]]),
            ("sentence_shift", parts[~parts["is_headline"]]),
        ]
    }
    return {"threshold": round(1 / (1 + np.exp(-cut)), 2), **shifts, **heads}


def main() -> None:
    options = arguments(__doc__).parse_args()
    path = archive(options.data, options.work / "matcher", "archive")
    posts, articles = tweets(options.data, False), reports(options.data, False)
    fitted = fit(candidates(posts, path), list(posts["match"]), candidates(articles, path))
    (ROOT / "data" / "archive" / "matcher.json").write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()

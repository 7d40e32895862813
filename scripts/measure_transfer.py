"""What `check` says of corpora that its probes, network and threshold were not fitted on.

Only the half of each corpus that chose no setting is counted.
"""

import re
import shutil
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from corpora import COLUMNS, NEWS, fitting_corpora, is_for_choosing, read_isot, read_news
from product import ROOT, run, show, verdicts
from retrain import ENGLISH, NEWS_DESKS, corpora_for, out_of_fold, train_for_queues
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

# The others are labelled by a claim that the page is about, or are gossip or sober rewrites.
BY_OUTLET = [name for name in NEWS if name not in ["politifact_2018", "celebrity", "amt"]] + ["ppn"]
OPENING_WORDS = 250
HIDDEN_HOAXES = 60
# Patterns for the outlets of `worldwide`. The first that matches counts.
REGIONS = {
    "Middle East": "tehran|saudi|jazeera|jordan|khaleej|qatar|kuwait|bawaba|arabtimes|oman|gulf"
    "|riyadh|jpost|haaretz|egypt|cairo",
    "Africa": r"\.za$|\.na$|\.gh$|\.ke$|\.dz$|afr|addis|matinal",
    "Latin America": r"nicaragua|panama|cuba|ecuador|honduras|chile|\.ar$|merco|bogota|mexico"
    "|salvador|tico|kaieteur|caracas|andina",
    "Elsewhere": r"\.ca$|\.nz$|\.au$|^time\.com|ipsnews",
    "Asia": "",
}


def auc(table: pd.DataFrame, scores: Any) -> float:
    return float(roc_auc_score(table["label"] == "fake", scores))


def accuracy(judged: pd.DataFrame) -> float:
    return float((judged["verdict"] == judged["label"]).mean())


def calibration_error(judged: pd.DataFrame, positive: str = "fake") -> float:
    """Over ten equal bins of probability: the mean gap between probability and positives."""
    gaps = judged["probability"] - (judged["label"] == positive)
    bins = (judged["probability"] * 10).astype(int).clip(upper=9)
    return float(gaps.groupby(bins).sum().abs().sum() / len(judged))


@cache
def left_out(data: Path, work: Path) -> pd.DataFrame:
    """The measuring rows with `probability`, `flagged`, `reviewed` and TF-IDF's `baseline`.

    The shipped probes score a fitted text with the weights that never saw its corpus.
    """
    measured = {"ppn": read_news(data, "ppn").assign(corpus="ppn")}
    corpora = corpora_for(data, ENGLISH) | measured
    probes = ROOT / "data" / "fitted" / f"news-{ENGLISH}" / "probes.json"
    scores = out_of_fold(corpora, probes, work / "transfer")
    rows = pd.concat(table.assign(corpus=name) for name, table in corpora.items()).set_index("id")
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    is_fitted = (rows["corpus"] != "ppn").to_numpy()
    texts = rows["title"] + "\n" + rows["text"]
    counts = words.fit(texts[is_fitted]).transform(texts)
    parts = []
    for name, table in (fitting_corpora(data) | measured).items():
        ids = table["id"] if name == "ppn" else table["id"][~is_for_choosing(table)]
        folder = work / "transfer" / f"without-{name}"
        shutil.rmtree(folder, ignore_errors=True)
        others = scores[~scores["corpus"].isin([name, "ppn"])]
        undecided_from = train_for_queues(others, folder, ENGLISH)
        scores[scores["id"].isin(ids)].to_csv(folder / "own.csv", index=False)
        run("ensemble", "predict", folder / "own.csv", "--ensemble", folder, "-o", folder / "v.csv")
        judged = rows.join(pd.read_csv(folder / "v.csv", index_col="id").iloc[:, :2], how="inner")

        fitting = is_fitted & (rows["corpus"] != name).to_numpy()
        baseline = LogisticRegression(C=10, class_weight="balanced", solver="liblinear")
        baseline.fit(counts[fitting], rows["label"][fitting] == "fake")
        own = counts[rows.index.get_indexer(judged.index)]
        parts.append(
            judged.assign(
                baseline=baseline.decision_function(own),
                flagged=judged["verdict"] == "fake",
                reviewed=judged["probability"] >= undecided_from,
            )
        )
    return pd.concat(parts)


def rates(name: str, judged: pd.DataFrame) -> dict[str, Any]:
    flagged, reviewed = judged["flagged"].mean(), judged["reviewed"].mean()
    return {"texts": name, "rows": len(judged), "flagged": flagged, "or for review": reviewed}


def transfer(data: Path, work: Path) -> None:
    judged = left_out(data, work)
    desks = judged[judged["corpus"].isin(NEWS_DESKS)]
    rows = []
    for name in [*NEWS, "ppn"]:
        own = judged[judged["corpus"] == name]
        # A corpus with no reliable rows is held against as many reports of news desks.
        both = own
        if own["label"].nunique() == 1:
            both = pd.concat([own, desks.sample(min(len(own), len(desks)), random_state=0)])
        rows.append(
            {
                "left out": name,
                "rows": len(own),
                "AUC": auc(both, both["probability"]),
                "TF-IDF": auc(both, both["baseline"]),
                "ECE": calibration_error(both),
                **{f"{label} flagged": it["flagged"].mean() for label, it in own.groupby("label")},
            }
        )
    means = pd.DataFrame(rows).set_index("left out").loc[BY_OUTLET].mean()
    show("One corpus left out", [*rows, {"left out": "mean, by outlet", **means}])
    pooled = judged[judged["corpus"].isin([*BY_OUTLET, *NEWS_DESKS])]
    even = pooled.groupby("label").sample(pooled["label"].value_counts().min(), random_state=0)
    print(
        f"ECE of those and the news desks, pooled with even labels: {calibration_error(even):.3f}"
    )


def fairness(data: Path, work: Path) -> None:
    judged = left_out(data, work)
    desks = judged[judged["corpus"].isin(NEWS_DESKS)]
    world = desks[desks["corpus"] == "worldwide"]
    region = world["source"].map(
        lambda outlet: next(name for name, it in REGIONS.items() if re.search(it, outlet))
    )
    length = pd.cut(desks["text"].str.split().str.len(), [0, 300, 600, 900, 2000])
    groups = [
        ("unreliable", judged[judged["corpus"].isin(BY_OUTLET) & (judged["label"] == "fake")]),
        ("news desks", desks),
        *judged[judged["corpus"].isin([*NEWS_DESKS, "debunks"])].groupby("corpus"),
        *desks.groupby("lean"),
        *world.groupby(region),
        *desks.groupby(length, observed=True),
    ]
    show("Who is flagged", [rates(str(name), rows) for name, rows in groups])


def disguises(data: Path, work: Path) -> None:
    """On corpora that are only measured, since an edited text is not known as a fitted one."""
    manifest = tomllib.loads((ROOT / "data" / "shipped.toml").read_text())
    undecided_from = manifest["panels"][0]["fitted"][0]["undecided_from"]
    hoaxes = pd.concat(
        [read_news(data, "ppn"), read_isot(data / "isot-head").query("label == 'fake'")]
    )
    sound = read_isot(data / "isot-head").query("label == 'real'")
    alone = verdicts(hoaxes.sample(2 * HIDDEN_HOAXES, random_state=0), work / "alone.csv")
    flagged = alone[alone["verdict"] == "fake"].head(HIDDEN_HOAXES)
    words = sound["text"].str.split()
    openings = sound[words.str.len() > OPENING_WORDS].sample(len(flagged), random_state=0)
    starts = openings["text"].str.split().str[:OPENING_WORDS].str.join(" ") + ".\n\n"
    hidden = pd.DataFrame(
        {
            "title": openings["title"].to_numpy(),
            "text": starts.to_numpy() + flagged["text"].to_numpy(),
        }
    )
    joined = sound["text"].head(100).groupby(lambda row: row // 10).agg("\n\n".join)
    rows = []
    for name, table in [
        ("flagged alone, behind a sober opening", hidden),
        ("ten sound reports as one", joined.to_frame().assign(title="")),
    ]:
        found = verdicts(table, work / "disguised.csv")
        found["flagged"] = found["verdict"] == "fake"
        rows.append(rates(name, found.assign(reviewed=found["probability"] >= undecided_from)))
    show("Disguises and length", rows)

    both = verdicts(pd.concat([alone.head(60), sound.head(60)])[COLUMNS], work / "headed.csv")
    bare = verdicts(both[COLUMNS].assign(title=""), work / "headless.csv")
    said = [
        (it["verdict"] == "fake") * 1 + (it["probability"] >= undecided_from) for it in (both, bare)
    ]
    steps = (said[0] - said[1]).abs()
    print(f"Without their headlines, of {len(steps)} verdicts {(steps == 2).sum()} are reversed,")
    print(f"and {(steps == 1).sum()} move into or out of the undecided band.")

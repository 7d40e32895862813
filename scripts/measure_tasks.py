#!/usr/bin/env python3
"""Measures the figures of docs/model-card.md for the other tasks, each beside TF-IDF.

Example: cargo build --release && python scripts/measure_tasks.py DATA
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tasks
from corpora import fitting_corpora, read_news, read_table, write_tables
from product import ROOT, findings, run, run_parts, shares, show, verdicts
from retrain_tasks import topic_examples, train
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score, roc_curve
from sklearn.pipeline import make_pipeline, make_union

Row = dict[str, Any]


def calibration_error(judged: pd.DataFrame, positive: str) -> float:
    """Over ten equal bins of probability: the mean gap between probability and positives."""
    gaps = judged["probability"] - (judged["label"] == positive)
    bins = (judged["probability"] * 10).astype(int).clip(upper=9)
    return float(gaps.groupby(bins).sum().abs().sum() / len(judged))


def figures(method: str, judged: pd.DataFrame, positive: str | None = None) -> Row:
    labels, verdict = judged["label"], judged["verdict"]
    row = {
        "method": method,
        "rows": len(judged),
        "accuracy": (labels == verdict).mean(),
        "macro-F1": f1_score(labels, verdict, average="macro"),
    }
    if positive:
        is_positive = labels == positive
        false, true, _ = roc_curve(is_positive, judged["probability"], drop_intermediate=False)
        row |= {
            "F1": f1_score(is_positive, verdict == positive),
            "AUC": roc_auc_score(is_positive, judged["probability"]),
            "ECE": calibration_error(judged, positive),
            "false positives": (verdict[~is_positive] == positive).mean(),
            "at 1%": true[false <= 0.01].max(),
            "at 5%": true[false <= 0.05].max(),
        }
    return row


def word_counts(split: tasks.Split, positive: str | None = None, note: str = "") -> Row:
    """Logistic regression on word pairs and on runs of 2 to 5 characters, labels balanced."""
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True),
    )
    regression = LogisticRegression(C=10, class_weight="balanced", max_iter=1000)
    fitting, held_out = (t["title"] + "\n" + t["text"] for t in [split.fitting, split.held_out])
    model = make_pipeline(features, regression).fit(fitting, split.fitting["label"])
    chances = pd.DataFrame(model.predict_proba(held_out), columns=model.classes_)
    judged = split.held_out.assign(verdict=chances.idxmax(axis=1).to_numpy())
    if positive:
        judged["probability"] = chances[positive].to_numpy()
    return figures(f"TF-IDF{note}", judged, positive)


def with_own_labels(split: tasks.Split, folder: Path, flags: list[str], *more: str) -> pd.DataFrame:
    """The three commands of docs/researcher.md. `more` goes to `ensemble train`."""
    rows, probes = write_tables({"rows": split.fitting}, folder)["rows"], folder / "own.json"
    run("agents", "fit", rows, *flags, "-o", probes)
    run("agents", "extract", rows, *flags[:4], "--probes", probes, "-o", folder / "scores.csv")
    run("ensemble", "train", folder / "scores.csv", *more, "-o", folder)
    return verdicts(split.held_out, folder / "held-out.csv", "--ensemble", folder)


def checkworthy(data: Path, work: Path) -> None:
    for language, split in tasks.checkworthy(data).items():
        rows = [word_counts(split, "yes")]
        for model in ["labse", "multilingual"]:
            flags = ["--panel", "checkworthy", "--model", model]
            rows.append(figures(model, verdicts(split.held_out, work / "rows.csv", *flags), "yes"))
        rows.append(
            figures("always yes", split.held_out.assign(verdict="yes", probability=1), "yes")
        )
        show(f"checkworthy, {language}", rows)
    stories = read_table(ROOT / "data" / "contrast" / "checkworthy-held-out.jsonl").assign(title="")
    scores = verdicts(stories, work / "rows.csv", "--panel", "checkworthy")
    scores, agents = scores.set_index(["dimension", "story"]), ["claim", "harm"]
    rises = {agent: scores.loc[agent, agents] - scores.loc["base", agents] for agent in agents}
    rows = [
        {"edited": agent, "own agent most": (rise.idxmax(axis=1) == agent).sum(), **rise.mean()}
        for agent, rise in rises.items()
    ]
    show("checkworthy, 16 held-out contrast stories", rows)


def authorship(data: Path, work: Path) -> None:
    """Probes, network and threshold all come from the other corpora."""
    corpora, rows, pooled = tasks.authorship(data), [], []
    for name, unseen in corpora.items():
        others = {k: tasks.with_endings(table) for k, table in corpora.items() if k != name}
        folder = work / f"authorship-without-{name}"
        train("authorship-smollm2-135m", others, folder)
        judged = verdicts(unseen, folder / "held-out.csv", "--ensemble", folder)
        found = findings(unseen, folder / "held-out.csv", "--ensemble", folder)
        pooled.append(judged.join(found["said"]))
        baseline = word_counts(tasks.Split(pd.concat(others.values()), unseen), "ai")
        rows.append(accusations(name, pooled[-1]) | {"TF-IDF AUC": baseline["AUC"]})
    show("authorship, one corpus left out", [*rows, accusations("all", pd.concat(pooled))])


def accusations(name: str, judged: pd.DataFrame) -> Row:
    is_ai, is_accused = judged["label"] == "ai", judged["said"] == "ai"
    return {
        "left out": name,
        "rows": len(judged),
        "AUC": roc_auc_score(is_ai, judged["probability"]),
        "humans accused": is_accused[~is_ai].mean(),
        "AI caught": is_accused[is_ai].mean(),
        "no grounds": (~judged["said"].isin(["human", "ai"])).mean(),
        "accuracy of submit": ((judged["probability"] >= 0.5) == is_ai).mean(),
    }


def subjects(data: Path, work: Path) -> None:
    reports = read_table(ROOT / "data" / "samples" / "subjects.jsonl").assign(title="")
    headlines = tasks.topic(data).held_out
    is_inside = reports["label"].isin(headlines["label"])
    gossip = tasks.shuffled(read_news(data, "gossipcop")).head(60)
    tables = {"headlines": headlines, "reports": reports[is_inside]}
    tables |= {"reports on other subjects": reports[~is_inside], "gossip": gossip}
    rows = []
    for name, table in tables.items():
        found = findings(table, work / "rows.csv", "--panel", "topic")
        judged = found[found["probability"].notna()]
        right = (judged["said"] == judged["label"]).mean()
        withheld = 1 - len(judged) / len(found)
        rows.append({"texts": name, "rows": len(found), "withheld": withheld, "right": right})
    show("topic, through check", rows)


def topic(data: Path, work: Path) -> None:
    split, flags = tasks.topic(data), ["--panel", "topic", "--model", "multilingual"]
    english = [*flags[:3], "sentence-transformers/all-MiniLM-L12-v2", "--layers", "10+12+13"]
    rows = [
        figures("shipped", verdicts(split.held_out, work / "rows.csv", *flags)),
        word_counts(
            tasks.Split(topic_examples(data)["examples"], split.held_out), None, ", examples"
        ),
        figures("labelled", with_own_labels(split, work / "topic-labelled", flags)),
        figures("labelled, English model", with_own_labels(split, work / "topic-english", english)),
        word_counts(split),
    ]
    show("topic", rows)


def satire(data: Path, work: Path) -> None:
    split = tasks.satire(data)
    rows = [word_counts(split, "satire")]
    for model in ["smollm2-360m", "smollm2-135m", "multilingual"]:
        judged = verdicts(split.held_out, work / "rows.csv", "--panel", "satire", "--model", model)
        rows.append(figures(model, judged, "satire"))
    show("satire against fake", rows)


def strength(data: Path, work: Path) -> None:
    split = tasks.strength(data)
    rows = [word_counts(split)]
    for model in ["smollm2-360m", "smollm2-135m"]:
        flags = ["--panel", "strength", "--model", model]
        rows.append(figures(model, verdicts(split.held_out, work / "rows.csv", *flags)))
    show("strength", rows)


def triaged(table: pd.DataFrame, work: Path, *flags: object) -> pd.DataFrame:
    rows = write_tables({"rows": table}, work)["rows"]
    run("newsjury", "triage", rows, *flags, "-o", work / "triage.csv")
    return read_table(work / "triage.csv")


def filipino(data: Path, work: Path) -> None:
    split = tasks.filipino(data)
    # The word lists were revised with the even rows in view.
    unseen = split.held_out[split.held_out.index % 2 == 1]
    fitted = pd.concat([*fitting_corpora(data).values(), tasks.own("news-philippines")])
    rows = [word_counts(tasks.Split(fitted, unseen), "fake", ", no Filipino labels")]
    for flags in [[], ["--features", "agents"], ["--readout", "cues"]]:
        found = triaged(unseen[["id", "text"]], work, "--prior", 0.5, *flags)
        is_judged = (found["veracity"] != "").to_numpy()
        found = found[is_judged]
        verdict = found["veracity"].str.lower().to_numpy()
        confidence = found["confidence_score"].astype(float).to_numpy()
        probability = np.where(verdict == "fake", confidence, 1 - confidence)
        judged = unseen[is_judged].assign(verdict=verdict, probability=probability)
        rows.append(figures(" ".join(["triage", *flags]), judged, "fake"))
    judged = verdicts(unseen, work / "rows.csv", "--model", "multilingual")
    rows.append(figures("the shipped ensemble", judged, "fake"))
    said = findings(unseen, work / "rows.csv").groupby("label")
    show("What check says of Filipino", [shares(str(label), part) for label, part in said])
    show("Filipino, with no labels", rows)


def filipino_labelled(data: Path, work: Path) -> None:
    split, rows = tasks.filipino(data), []
    flags = [
        "--panel",
        "news-opening",
        "--model",
        "labse",
        "--layers",
        "8+10+12",
        "--max-tokens",
        "160",
    ]
    flags += ["--contrast-weight", "0", "--ridge", "1"]
    for features in ["agents", "both"]:
        judged = with_own_labels(split, work / "filipino-labelled", flags, "--features", features)
        rows.append(figures(f"fitted on half, {features}", judged, "fake"))
    show("Filipino, with labels", [*rows, word_counts(split, "fake", ", fitted on half")])


def six_types(_: Path, work: Path) -> None:
    table, rows = read_table(ROOT / "data" / "samples" / "triage.jsonl"), []
    fields = ["veracity", "manipulation_type", "target_group", "harm_level"]
    prior = (table["veracity"] == "Fake").mean()
    for flags in [["--readout", "cues"], []]:
        found = triaged(table[["record_idx", "content"]], work, "--prior", prior, *flags)
        # A blank field counts as a miss, and not as one more class.
        scores = {
            name: f1_score(table[name], found[name], labels=table[name].unique(), average="macro")
            for name in fields
        }
        rows.append({"flags": " ".join(flags), **scores})
    show("triage, macro-F1 on our model-labelled set", rows)


PARTS: dict[str, Callable[[Path, Path], None]] = {
    part.__name__: part
    for part in [
        checkworthy,
        authorship,
        topic,
        subjects,
        satire,
        strength,
        filipino,
        filipino_labelled,
        six_types,
    ]
}


if __name__ == "__main__":
    run_parts(__doc__, PARTS, "tasks")

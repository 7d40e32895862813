#!/usr/bin/env python3
"""Measures every figure of docs/tasks.md and docs/triage.md, each beside TF-IDF.

Example: cargo build --release && python scripts/measure_tasks.py DATA
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tasks
from corpora import fitting_corpora, read_table, write_tables
from measure_transfer import calibration_error
from product import ROOT, arguments, run, show, verdicts
from retrain_tasks import topic_examples, train
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score, roc_curve
from sklearn.pipeline import make_pipeline, make_union

Row = dict[str, Any]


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
    """The three commands of docs/own-panel.md. `more` goes to `ensemble train`."""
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
    split = tasks.authorship(data)
    judged = verdicts(split.held_out, work / "rows.csv", "--panel", "authorship")
    show("authorship, held out", [figures("shipped", judged, "ai"), word_counts(split, "ai")])
    agents = ["prose", "likelihood", "rank", "curvature"]
    show("AUC", [{name: roc_auc_score(judged["label"] == "ai", judged[name]) for name in agents}])
    spoken = tasks.checkthat(data, "english_dev-test").head(100)
    short = verdicts(spoken, work / "rows.csv", "--panel", "authorship")
    show("authorship, 100 spoken sentences", [{"called ai": (short["verdict"] == "ai").mean()}])
    both, rows = pd.concat([split.fitting, split.held_out]), []
    for corpus in ["xsum", "detectrl"]:
        unseen = both[both["corpus"] == corpus]
        other = split.fitting[split.fitting["corpus"] != corpus]
        other = other[~other["opening"].isin(unseen["opening"])]
        folder = work / f"authorship-without-{corpus}"
        train("authorship-smollm2-135m", {"texts": tasks.with_endings(other)}, folder)
        judged = verdicts(unseen, folder / "held-out.csv", "--ensemble", folder)
        rows += [figures(corpus, judged, "ai"), word_counts(tasks.Split(other, unseen), "ai")]
    show("authorship, one corpus left out", rows)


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
    for model in ["smollm2-360m", "multilingual"]:
        judged = verdicts(split.held_out, work / "rows.csv", "--panel", "satire", "--model", model)
        rows.append(figures(model, judged, "satire"))
    show("satire against fake", rows)


def reasoning(data: Path, work: Path) -> None:
    for panel, split in [("strength", tasks.strength(data)), ("fallacy", tasks.fallacy(data))]:
        judged = verdicts(split.held_out, work / "rows.csv", "--panel", panel)
        show(panel, [figures("shipped", judged), word_counts(split)])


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
        found = triaged(unseen[["id", "text"]], work, *flags)
        verdict = found["veracity"].str.lower().to_numpy()
        confidence = found["confidence_score"].astype(float).to_numpy()
        probability = np.where(verdict == "fake", confidence, 1 - confidence)
        judged = unseen.assign(verdict=verdict, probability=probability)
        rows.append(figures(" ".join(["triage", *flags]), judged, "fake"))
    judged = verdicts(unseen, work / "rows.csv", "--model", "multilingual")
    rows.append(figures("check --model multilingual", judged, "fake"))
    flags = ["--panel", "news", "--model", "labse", "--layers", "8+10+12", "--max-tokens", "160"]
    flags += ["--contrast-weight", "0", "--ridge", "1"]
    for features in ["agents", "both"]:
        judged = with_own_labels(split, work / "filipino-labelled", flags, "--features", features)
        rows.append(figures(f"fitted on half, {features}", judged, "fake"))
    show("Filipino", [*rows, word_counts(split, "fake", ", fitted on half")])


def six_types(_: Path, work: Path) -> None:
    table, rows = read_table(ROOT / "data" / "samples" / "triage.jsonl"), []
    fields = ["veracity", "manipulation_type", "target_group", "harm_level"]
    prior = (table["veracity"] == "Fake").mean()
    for flags in [["--readout", "cues"], [], ["--fields", "model"]]:
        found = triaged(table[["record_idx", "content"]], work, "--prior", prior, *flags)
        scores = {name: f1_score(table[name], found[name], average="macro") for name in fields}
        rows.append({"flags": " ".join(flags), **scores})
    show("triage, macro-F1 on our model-labelled set", rows)


PARTS: dict[str, Callable[[Path, Path], None]] = {
    part.__name__: part
    for part in [checkworthy, authorship, topic, satire, reasoning, filipino, six_types]
}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=PARTS, nargs="+", help="by default all")
    options = parser.parse_args()
    for part in options.only or PARTS:
        PARTS[part](options.data, options.work / "tasks")


if __name__ == "__main__":
    main()

"""Figures on corpora that no shipped weight was fitted on: isot-head, propaganda and Filipino."""

import json
import tomllib
from pathlib import Path
from typing import Any

import pandas as pd
from corpora import COLUMNS, read_isot, read_news, read_table
from product import ROOT, run, show, verdicts
from sklearn.metrics import roc_auc_score

OPENING_WORDS = 250
HIDDEN_HOAXES = 60
DATELINE = r"^.{0,100}?\(Reuters\) *- *"
TAGS = ["WASHINGTON (Reuters) - ", "PORT ELLIN, Ore. (Northgate Wire) — "]


def label_free_auc(scores: Path, features: str) -> float:
    flags = ["--label-free", "--prior=0.5", "--features", features, "--json"]
    return float(json.loads(run("ensemble", "evaluate", scores, *flags).stdout)["test"]["auc"])


def auc(table: pd.DataFrame, scores: Any) -> float:
    return float(roc_auc_score(table["label"] == "fake", scores))


def accuracy(judged: pd.DataFrame) -> float:
    return float((judged["verdict"] == judged["label"]).mean())


def rates(name: str, judged: pd.DataFrame) -> dict[str, Any]:
    flagged, reviewed = judged["flagged"].mean(), judged["reviewed"].mean()
    return {"texts": name, "rows": len(judged), "flagged": flagged, "or for review": reviewed}


def shortcuts(data: Path, work: Path, most_rows: int) -> None:
    head = read_isot(data / "isot-head")
    as_given = verdicts(head, work / "as-given.csv")
    stripped = head.groupby("label").sample(min(most_rows, len(head)) // 2, random_state=0)
    stripped["text"] = stripped["text"].str.replace(DATELINE, "", regex=True)
    variants = {"as given": as_given}
    # The fakes have a space where their apostrophes were, which the cleaning repairs.
    for name, gap in [("spaces", " "), ("nothing", "")]:
        bare = {
            column: stripped[column].str.replace("['’‘]", gap, regex=True)
            for column in ["title", "text"]
        }
        variants[f"no dateline, {name} for apostrophes"] = verdicts(
            stripped.assign(**bare), work / "stripped.csv"
        )
    rows: list[dict[str, Any]] = [
        {
            "text": name,
            "rows": len(judged),
            "accuracy": accuracy(judged),
            "AUC": auc(judged, judged["probability"]),
        }
        for name, judged in variants.items()
    ]
    show("isot-head with the shipped ensemble", rows)

    fakes, rows = as_given[as_given["label"] == "fake"], []
    for tag in TAGS:
        tagged = verdicts(fakes[["title"]].assign(text=tag + fakes["text"]), work / "tagged.csv")
        changed = tagged["verdict"].to_numpy() != fakes["verdict"].to_numpy()
        rows.append({"tag": tag, "fakes": len(fakes), "verdicts changed": changed.mean()})
    show("An agency's tag before a fake article", rows)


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


def filipino(data: Path, work: Path) -> None:
    path, scores = data / "filipino" / "articles.csv", work / "filipino-cues.csv"
    run("agents", "extract", path, "--readout", "cues", "-o", scores)
    # The word lists were revised with the labels of the other half in view.
    unseen = work / "filipino-cues-unseen.csv"
    read_table(scores).iloc[1::2].to_csv(unseen, index=False)
    cues = [
        {"method": "cues", "AUC": label_free_auc(scores, "cues")},
        {"method": "cues, every second row", "AUC": label_free_auc(unseen, "cues")},
    ]
    show("Filipino", cues)

"""Figures on the two corpora that no shipped weight was fitted on: isot-head and Filipino."""

import json
from pathlib import Path
from typing import Any

from corpora import read_isot, read_table
from measure_transfer import accuracy, auc
from product import run, show, verdicts

DATELINE = r"^.{0,100}?\(Reuters\) *- *"
TAGS = ["WASHINGTON (Reuters) - ", "PORT ELLIN, Ore. (Northgate Wire) — "]


def label_free_auc(scores: Path, features: str) -> float:
    flags = ["--label-free", "--prior=0.5", "--features", features, "--json"]
    return float(json.loads(run("ensemble", "evaluate", scores, *flags).stdout)["test"]["auc"])


def main_job(data: Path, work: Path) -> None:
    files = ["--real", data / "isot-head" / "True.csv", "--fake", data / "isot-head" / "Fake.csv"]
    own = work / "isot-head-probes.json"
    run("agents", "fit", *files, "-o", own)
    for name, flags in [("isot-head-own-probes", ["--probes", own]), ("isot-head", [])]:
        run("agents", "extract", *files, *flags, "-o", work / f"{name}.csv")
        trained = run("ensemble", "train", work / f"{name}.csv", "--folds", 5, "-o", work / name)
        print(f"\n{name}\n{trained.stdout}")
    scores, features = work / "isot-head.csv", ["agents", "cues", "both"]
    show("isot-head, label-free AUC", [{name: label_free_auc(scores, name) for name in features}])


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

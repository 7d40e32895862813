"""Gives `newsjury study` the tables that the shipped probes were fitted on, for the model card."""

import re
from functools import cache
from pathlib import Path

import pandas as pd
from corpora import COLUMNS, fitting_corpora, is_for_choosing, read_news, write_tables
from product import run
from retrain import BARS, ENGLISH, NEWS_DESKS, corpora_for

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


def region(outlet: str) -> str:
    return next(name for name, pattern in REGIONS.items() if re.search(pattern, outlet))


@cache
def tables(data: Path) -> dict[str, pd.DataFrame]:
    """Only the half of each corpus that chose no setting is measured, and the propaganda whole."""
    corpora = fitting_corpora(data)
    measured = pd.concat(it["id"][~is_for_choosing(it)] for it in corpora.values())
    found = {}
    for name, table in (corpora_for(data, ENGLISH) | {"ppn": read_news(data, "ppn")}).items():
        role = table["id"].isin(measured).map({True: "both", False: "train"})
        own = table[COLUMNS].assign(role="test" if name == "ppn" else role)
        own[["kind", "desk", "desk_words"]] = ""
        if name in NEWS_DESKS:
            words = pd.cut(table["text"].str.split().str.len(), [0, 300, 600, 900, 2000])
            desk = table["lean"] if name == "allsides" else table["source"].map(region)
            own = own.assign(kind="report", desk=desk, desk_words=words)
        found[name] = own
    return found


def study(data: Path, folder: Path, rate: float) -> str:
    """With thresholds that flag this share of the other news desks' reports, as the shipped do."""
    paths = write_tables(tables(data), folder / "corpora").values()
    flags = f"--probes news-{ENGLISH} --role role --keep desk,desk_words --validation-share 0.7"
    flags += f" --threshold fpr={rate} --threshold-on kind=report"
    return run("newsjury", "study", *paths, *flags.split(), "-o", folder).stdout


def transfer(data: Path, work: Path) -> None:
    for name, rate in zip(["flagged", "reviewed"], BARS[ENGLISH][1:], strict=True):
        print(f"\n{work / name}\n{study(data, work / name, rate)}")


@cache
def left_out(data: Path, work: Path) -> pd.DataFrame:
    """The measured rows by id, with `corpus`, `probability`, `flagged` and `reviewed`."""
    transfer(data, work)
    flagged, reviewed = (
        pd.read_csv(work / name / "predictions.csv", index_col="id")
        for name in ["flagged", "reviewed"]
    )
    judged = flagged[["corpus", "probability"]].assign(
        flagged=flagged["verdict"] == "fake", reviewed=reviewed["verdict"] == "fake"
    )
    return pd.concat(tables(data).values()).set_index("id").join(judged, how="inner")

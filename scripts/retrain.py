#!/usr/bin/env python3
"""Rebuilds the probes and ensembles that ship for `news`, in data/fitted. Build again after.

Example: cargo build --release && python scripts/retrain.py DATA
"""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from corpora import COLUMNS, fitting_corpora, write_tables
from product import ROOT, arguments, run
from tasks import FOREIGN, foreign, own, shuffled

# `agents fit` starts from the first value of each, and chooses by leaving one corpus out.
CANDIDATES = {
    "--ridge": "2,1,4",
    "--max-tokens": "224,112",
    "--headline-weight": "1,0,3",
    # At 1, ISOT's wire copy and partisan blogs would count for too little to be told apart well.
    "--file-balance": "0.5,0",
}
# The languages that paraphrase-multilingual-MiniLM-L12-v2 was trained to align with English.
ALIGNED = (
    "ar,bg,ca,cs,da,de,el,en,es,et,fa,fi,fr,gl,gu,he,hi,hr,hu,hy,id,it,ja,ka,ko,ku,lt,lv,mk,mn,"
    "mr,ms,my,nb,nl,pl,pt,ro,ru,sk,sl,sq,sr,sv,th,tr,uk,ur,vi,zh"
)
FITTED = f"{ALIGNED},fil,ceb"
MODELS = {
    # No deeper layer and no longer text would keep the speed that docs/model-card.md reports.
    "smollm2-360m": {
        "--layers": "12,10,8,8+12",
        "--question-weight": "0.5,0,1",
        "--languages": "en",
    },
    # English corpora would choose layer 6, but only the upper layers are alike across languages.
    # Those languages take more tokens to a word, which English cannot tell either.
    "multilingual": {"--layers": "10,12,10+12", "--max-tokens": "224", "--languages": FITTED},
}
# Of each English corpus, for the multilingual model, where English must not outweigh the rest.
ENGLISH_ROWS = 180
# At Youden's threshold, that weaker model would flag three sound reports in ten.
THRESHOLDS = {"smollm2-360m": "youden", "multilingual": "fpr=0.1"}
# This near Youden's threshold, more than one verdict in three is wrong: too many for an accusation.
MARGINS = {"smollm2-360m": 0.15}
# Of this many splits, the one with the median threshold is kept.
SPLITS = 9


def corpora_for(data: Path, model: str) -> dict[str, pd.DataFrame]:
    """On English corpora alone, the multilingual model is below chance on Filipino, and takes
    nearly all Spanish, Portuguese and German for reliable."""
    corpora = fitting_corpora(data)
    if model == "multilingual":
        corpora = {name: shuffled(table).head(ENGLISH_ROWS) for name, table in corpora.items()}
        corpora["philippines"] = own("news-philippines")[COLUMNS]
        corpora |= {code: foreign(data, code).fitting for code in FOREIGN}
    return corpora


def train(model: str, corpora: list[Path], folder: Path) -> str:
    """Fits probes, and an ensemble on their out-of-fold scores. Returns the chosen settings."""
    probes, scores = folder / "fitted-probes.json", folder / "out-of-fold.csv"
    flags = [word for flag in (CANDIDATES | MODELS[model]).items() for word in flag]
    fit = run(
        "agents", "fit", *corpora, "--model", model, "--leave-one-file-out", *flags, "-o", probes
    )
    run("agents", "extract", *corpora, "--probes", probes, "-o", scores)
    train_ensemble(scores, folder, ["--balance", "source", "--threshold", THRESHOLDS[model]])
    return next(line for line in fit.stdout.splitlines() if line.startswith("Settings: "))


def train_ensemble(scores: Path, folder: Path, flags: Sequence[str]) -> None:
    # With some 50 weights to learn, most rows are better spent on calibration and threshold.
    split = ["--test-share", 0, "--validation-share", 0.7, *flags]

    def threshold(seed: int) -> float:
        run("ensemble", "train", scores, *split, "--seed", seed, "-o", folder)
        return float(json.loads((folder / "metrics.json").read_text())["threshold"] or 0)

    # Youden's J is nearly flat from 0.35 to 0.6, so one split's best threshold is mostly chance.
    threshold(sorted(range(SPLITS), key=threshold)[SPLITS // 2])


def ship(folder: Path, name: str, margin: float = 0) -> None:
    shipped = ROOT / "data" / "fitted" / name
    shipped.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(folder / "probes.json", shipped / "probes.json")
    ensemble = json.loads((folder / "ensemble.json").read_text())
    fingerprint = ensemble["identity"]["probes"].rpartition("#")[2]
    ensemble["identity"]["probes"] = f"{name}#{fingerprint}"
    if margin:
        print("undecided_from in data/shipped.toml should be", ensemble["rule"]["threshold"])
        ensemble["rule"]["threshold"] = round(ensemble["rule"]["threshold"] + margin, 7)
    (shipped / "ensemble.json").write_text(json.dumps(ensemble, indent=2) + "\n")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--model", choices=MODELS, action="append", help="by default both")
    options = parser.parse_args()
    for model in options.model or MODELS:
        corpora = write_tables(corpora_for(options.data, model), options.work / model / "corpora")
        folder = options.work / model / "all"
        print(model, train(model, list(corpora.values()), folder))
        ship(folder, f"news-{model}", MARGINS.get(model, 0))


if __name__ == "__main__":
    main()

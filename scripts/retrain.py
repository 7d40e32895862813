#!/usr/bin/env python3
"""Rebuilds the probes and ensembles that ship for `news`, in data/fitted. Build again after.

Example: cargo build --release && python scripts/retrain.py DATA
"""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from corpora import COLUMNS, fitting_corpora, read_table, short_texts, write_tables
from product import ROOT, arguments, run
from tasks import FOREIGN, foreign, own

# The languages that paraphrase-multilingual-MiniLM-L12-v2 was trained to align with English.
ALIGNED = (
    "ar,bg,ca,cs,da,de,el,en,es,et,fa,fi,fr,gl,gu,he,hi,hr,hu,hy,id,it,ja,ka,ko,ku,lt,lv,mk,mn,"
    "mr,ms,my,nb,nl,pl,pt,ro,ru,sk,sl,sq,sr,sv,th,tr,uk,ur,vi,zh"
)
FITTED = f"{ALIGNED},fil,ceb"
ENGLISH = "smollm2-135m"
# Chosen by leaving one corpus out, on the rows that `is_for_choosing` gives.
SETTINGS = "--ridge 2 --question-weight 0.5 --file-agreement 15"
MODELS = {
    # A deeper layer would not keep the speed that docs/model-card.md reports.
    ENGLISH: "--layers 8+10 --word-share 0.4 --file-balance 0 --languages en",
    # Only the upper layers are alike across languages.
    "multilingual": f"--layers 10 --file-balance 0.5 --languages {FITTED}",
}
# Each row of ISOT is given this often, or its wire copy and blogs would be told apart less well.
ISOT_WEIGHT = 5
# Of each English corpus, for the multilingual model, where English must not outweigh the rest.
ENGLISH_ROWS = 30
NEWS_DESKS = ["allsides", "worldwide"]
# For each model, the reliable rows that set its bars, the share of them that is flagged, and the
# share that is flagged or left undecided.
BARS = {
    ENGLISH: (NEWS_DESKS, 0.048, 0.125),
    "multilingual": ([*NEWS_DESKS, *FOREIGN], 0.035, 0.25),
}
# Of this many splits, the one with the median threshold is kept.
SPLITS = 9


def corpora_for(data: Path, model: str) -> dict[str, pd.DataFrame]:
    """On English corpora alone, the multilingual model is below chance on Filipino, and takes
    nearly all Spanish, Portuguese and German for reliable."""
    corpora = dict(fitting_corpora(data))
    for name, table in short_texts(data).items():
        corpora[name] = pd.concat([corpora.get(name), table])
    corpora |= {name: own(f"news-{name}") for name in ["quoting", "science", "world"]}
    if model == ENGLISH:
        corpora |= {name: own(f"news-{name}") for name in ["state", "posts"]}
    if model == "multilingual":
        corpora = {name: table.head(ENGLISH_ROWS) for name, table in corpora.items()}
        corpora["philippines"] = own("news-philippines")
        corpora |= {code: foreign(data, code).fitting for code in FOREIGN}
    return corpora


def out_of_fold(corpora: dict[str, pd.DataFrame], probes: Path, folder: Path) -> pd.DataFrame:
    rows = pd.concat(table[COLUMNS].assign(corpus=name) for name, table in corpora.items())
    path, scores = write_tables({"rows": rows}, folder)["rows"], folder / "out-of-fold.csv"
    run("agents", "extract", path, "--keep", "corpus", "--probes", probes, "-o", scores)
    return read_table(scores)


def train_ensemble(scores: Path, folder: Path, flags: Sequence[str], splits: int = SPLITS) -> None:
    # With some 50 weights to learn, most rows are better spent on calibration and threshold.
    split = ["--test-share", 0, "--validation-share", 0.7, *flags]

    def threshold(seed: int) -> float:
        run("ensemble", "train", scores, *split, "--seed", seed, "-o", folder)
        return float(json.loads((folder / "metrics.json").read_text())["threshold"] or 0)

    # Youden's J is nearly flat from 0.35 to 0.6, so one split's best threshold is mostly chance.
    threshold(sorted(range(splits), key=threshold)[splits // 2] if splits > 1 else 0)


def train_for_queues(scores: pd.DataFrame, folder: Path, model: str) -> float:
    """Trains an ensemble whose threshold flags few reliable reports. Returns `undecided_from`."""
    reliable, flagged, reviewed = BARS[model]
    sound = scores[scores["corpus"].isin(reliable) & (scores["label"] == "real")]
    paths, judged = write_tables({"all": scores, "sound": sound}, folder), folder / "judged.csv"
    train_ensemble(paths["all"], folder, ["--balance", "label", "--batch-size", "128"], splits=1)
    run("ensemble", "predict", paths["sound"], "--ensemble", folder, "-o", judged)
    probabilities = pd.read_csv(judged)["probability"]
    ensemble = json.loads((folder / "ensemble.json").read_text())
    ensemble["rule"]["threshold"] = round(probabilities.quantile(1 - flagged), 2)
    (folder / "ensemble.json").write_text(json.dumps(ensemble))
    return float(round(probabilities.quantile(1 - reviewed), 2))


def ship(folder: Path, name: str) -> None:
    shipped = ROOT / "data" / "fitted" / name
    shipped.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(folder / "probes.json", shipped / "probes.json")
    ensemble = json.loads((folder / "ensemble.json").read_text())
    fingerprint = ensemble["identity"]["probes"].rpartition("#")[2]
    ensemble["identity"]["probes"] = f"{name}#{fingerprint}"
    (shipped / "ensemble.json").write_text(json.dumps(ensemble, indent=2) + "\n")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--model", choices=MODELS, action="append", help="by default both")
    options = parser.parse_args()
    for model in options.model or MODELS:
        corpora, folder = corpora_for(options.data, model), options.work / model
        shutil.rmtree(folder, ignore_errors=True)
        paths = write_tables(
            {name: it[COLUMNS] for name, it in corpora.items()}, folder / "corpora"
        )
        if model == ENGLISH:
            pd.concat([corpora["isot"][COLUMNS]] * ISOT_WEIGHT).to_csv(paths["isot"], index=False)
        probes = folder / "fitted-probes.json"
        flags = ["--model", model, "--leave-one-file-out", *f"{SETTINGS} {MODELS[model]}".split()]
        print(run("agents", "fit", *paths.values(), *flags, "-o", probes).stdout)
        undecided_from = train_for_queues(out_of_fold(corpora, probes, folder), folder, model)
        print(f"{model}: undecided_from in data/shipped.toml should be {undecided_from}")
        ship(folder, f"news-{model}")


if __name__ == "__main__":
    main()

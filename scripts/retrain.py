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
from tasks import own, shuffled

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
# Those of LaBSE, with our codes for Tagalog and Norwegian.
LABSE_LANGUAGES = (
    "af,am,ar,as,az,be,bg,bn,bo,bs,ca,ceb,co,cs,cy,da,de,el,en,eo,es,et,eu,fa,fi,fil,fr,fy,ga,"
    "gd,gl,gu,ha,haw,he,hi,hmn,hr,ht,hu,hy,id,ig,is,it,ja,jv,ka,kk,km,kn,ko,ku,ky,la,lb,lo,lt,"
    "lv,mg,mi,mk,ml,mn,mr,ms,mt,my,nb,ne,nl,ny,or,pa,pl,pt,ro,ru,rw,si,sk,sl,sm,sn,so,sq,sr,st,"
    "su,sv,sw,ta,te,tg,th,tk,tr,tt,ug,uk,ur,uz,vi,wo,xh,yi,yo,zh,zu"
)
MODELS = {
    # No deeper layer and no longer text would keep the speed that docs/speed.md reports.
    "smollm2-360m": {
        "--layers": "12,10,8,8+12",
        "--question-weight": "0.5,0,1",
        "--languages": "en",
    },
    # English corpora would choose layer 6, but only the upper layers are alike across languages.
    # Those languages take more tokens to a word, which English cannot tell either.
    "multilingual": {"--layers": "10,12,10+12", "--max-tokens": "224", "--languages": ALIGNED},
    # The layer was chosen on 300 Filipino articles, which no figure includes.
    "labse": {"--layers": "12", "--max-tokens": "160", "--languages": LABSE_LANGUAGES},
}
# Of this many splits, the one with the median threshold is kept.
SPLITS = 9
# Of each English corpus, for LaBSE, which is slow to read and is meant for other languages.
LABSE_ROWS = 150


def corpora_for(data: Path, model: str) -> dict[str, pd.DataFrame]:
    """English corpora alone teach an encoder nothing about Philippine news, or the opposite."""
    corpora = fitting_corpora(data)
    if model == "labse":
        corpora = {name: shuffled(table).head(LABSE_ROWS) for name, table in corpora.items()}
    if model != "smollm2-360m":
        corpora["philippines"] = own("news-philippines")[COLUMNS]
    return corpora


def train(model: str, corpora: list[Path], folder: Path) -> str:
    """Fits probes, and an ensemble on their out-of-fold scores. Returns the chosen settings."""
    probes, scores = folder / "fitted-probes.json", folder / "out-of-fold.csv"
    flags = [word for flag in (CANDIDATES | MODELS[model]).items() for word in flag]
    fit = run(
        "agents", "fit", *corpora, "--model", model, "--leave-one-file-out", *flags, "-o", probes
    )
    run("agents", "extract", *corpora, "--probes", probes, "-o", scores)
    train_ensemble(scores, folder, ["--balance", "source"])
    return next(line for line in fit.stdout.splitlines() if line.startswith("Settings: "))


def train_ensemble(scores: Path, folder: Path, flags: Sequence[str]) -> None:
    # With some 50 weights to learn, most rows are better spent on calibration and threshold.
    split = ["--test-share", 0, "--validation-share", 0.7, *flags]

    def threshold(seed: int) -> float:
        run("ensemble", "train", scores, *split, "--seed", seed, "-o", folder)
        return float(json.loads((folder / "metrics.json").read_text())["threshold"] or 0)

    # Youden's J is nearly flat from 0.35 to 0.6, so one split's best threshold is mostly chance.
    threshold(sorted(range(SPLITS), key=threshold)[SPLITS // 2])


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
    parser.add_argument("--model", choices=MODELS, action="append", help="by default all")
    options = parser.parse_args()
    for model in options.model or MODELS:
        corpora = write_tables(corpora_for(options.data, model), options.work / model / "corpora")
        folder = options.work / model / "all"
        print(model, train(model, list(corpora.values()), folder))
        ship(folder, f"news-{model}")


if __name__ == "__main__":
    main()

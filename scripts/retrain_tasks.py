#!/usr/bin/env python3
"""Rebuilds what ships in data/fitted for every panel but `news`. Build again afterwards.

Example: cargo build --release && python scripts/retrain_tasks.py DATA
"""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import tasks
from corpora import write_tables
from product import ROOT, arguments, run
from retrain import ALIGNED, FITTED, ship, train_ensemble

Tables = dict[str, pd.DataFrame]
# Those of LaBSE, with our codes for Tagalog and Norwegian.
LABSE_LANGUAGES = (
    "af,am,ar,as,az,be,bg,bn,bo,bs,ca,ceb,co,cs,cy,da,de,el,en,eo,es,et,eu,fa,fi,fil,fr,fy,ga,"
    "gd,gl,gu,ha,haw,he,hi,hmn,hr,ht,hu,hy,id,ig,is,it,ja,jv,ka,kk,km,kn,ko,ku,ky,la,lb,lo,lt,"
    "lv,mg,mi,mk,ml,mn,mr,ms,mt,my,nb,ne,nl,ny,or,pa,pl,pt,ro,ru,rw,si,sk,sl,sm,sn,so,sq,sr,st,"
    "su,sv,sw,ta,te,tg,th,tk,tr,tt,ug,uk,ur,uz,vi,wo,xh,yi,yo,zh,zu"
)


@dataclass
class Recipe:
    """What no flag sets comes from the panel's [fit] table."""

    tables: Callable[[Path], Tables]
    fit_flags: Sequence[str] = ()
    train_flags: Sequence[str] = ()


def checkworthy(data: Path) -> Tables:
    return {language: split.fitting for language, split in tasks.checkworthy(data).items()}


def authorship(data: Path) -> Tables:
    return {name: tasks.with_endings(table) for name, table in tasks.authorship(data).items()}


def topic_examples(_: Path) -> Tables:
    panel = tomllib.loads((ROOT / "data" / "panels" / "topic.toml").read_text())
    rows = [{"label": agent["name"], "text": agent["high"]} for agent in panel["agents"]]
    return {"examples": tasks.tidy(pd.DataFrame(rows + panel["examples"]), "examples")}


RECIPES = {
    # The English labels ask for a claim, and the Dutch for a harmful one. One line suits neither.
    "checkworthy-multilingual": Recipe(checkworthy, ["--separate-files"], ["--balance", "source"]),
    "checkworthy-labse": Recipe(
        checkworthy, ["--separate-files", "--layers", "10"], ["--balance", "source"]
    ),
    # The threshold is set on the scores that each corpus gets when it is left out.
    "authorship-smollm2-135m": Recipe(
        authorship,
        ["--leave-one-file-out", "--ridge", "3", "--question-weight", "1", "--max-tokens", "224"],
        ["--balance", "source", "--threshold", "fpr=0.01", "--batch-size", "128"],
    ),
    "topic-multilingual": Recipe(topic_examples),
    "satire-smollm2-360m": Recipe(lambda data: {"english": tasks.satire(data).fitting}),
    "satire-smollm2-135m": Recipe(
        lambda data: {"english": tasks.satire(data).fitting}, ["--layers", "8+10"]
    ),
    "satire-multilingual": Recipe(
        lambda data: {"english": tasks.satire(data).fitting, "own": tasks.own("satire")},
        ["--layers", "6+10", "--languages", FITTED],
    ),
    "strength-smollm2-360m": Recipe(
        lambda data: {"sentences": tasks.strength(data).fitting}, ["--group", "release"]
    ),
    # `claims` reads news with it, so the press releases are enough.
    "strength-smollm2-135m": Recipe(
        lambda data: {"sentences": tasks.strength(data).fitting.query("corpus == 'press'")},
        ["--group", "release", "--layers", "6+8+10", "--ridge", "1.5"],
    ),
    "argument-smollm2-135m": Recipe(
        lambda data: {"articles": tasks.arguments(data)}, ["--group", "story"]
    ),
}
LANGUAGES = {"multilingual": ALIGNED, "labse": LABSE_LANGUAGES}


def train(name: str, tables: Tables, folder: Path) -> None:
    """Fits probes, and an ensemble on their out-of-fold scores."""
    panel, _, model = name.partition("-")
    recipe, paths = RECIPES[name], write_tables(tables, folder / "rows").values()
    probes, scores = folder / "fitted-probes.json", folder / "out-of-fold.csv"
    flags = ["--model", model, *recipe.fit_flags]
    if "--languages" not in flags:
        flags += ["--languages", LANGUAGES.get(model, "en")]
    run("agents", "fit", *paths, "--panel", panel, *flags, "-o", probes)
    run("agents", "extract", *paths, "--panel", panel, "--probes", probes, "-o", scores)
    train_ensemble(scores, folder, recipe.train_flags)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=RECIPES, nargs="+", help="by default all")
    options = parser.parse_args()
    for name in options.only or RECIPES:
        train(name, RECIPES[name].tables(options.data), options.work / name)
        ship(options.work / name, name)
        print(name, flush=True)


if __name__ == "__main__":
    main()

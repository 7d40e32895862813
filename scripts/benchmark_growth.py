#!/usr/bin/env python3
"""Measures how time and memory grow with the number of rows. `agents bench` measures the models.

Example: cargo build --release && python scripts/benchmark_growth.py DATA
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import read_isot
from product import AGENTS, ROOT, arguments, run, show

TINY_MODEL = ROOT / "tests" / "reference" / "tiny-qwen2"
MAKE_WEIGHTS = """
import sys, transformers as t
t.set_seed(0)
t.AutoModelForCausalLM.from_config(t.AutoConfig.from_pretrained(sys.argv[1])).save_pretrained(sys.argv[1])
"""


def extraction(table: pd.DataFrame, work: Path) -> None:
    """On a tiny model with random weights: only the memory matters."""
    model, probes = work / "tiny-qwen2", work / "tiny-probes.json"
    shutil.copytree(TINY_MODEL, model, dirs_exist_ok=True)
    run(sys.executable, "-c", MAKE_WEIGHTS, model)
    samples = ROOT / "data" / "samples" / "articles.csv"
    flags = ["--model", model, "--max-tokens", 16, "--layers", 1, "--contrast-weight", 0]
    run("agents", "fit", samples, *flags, "-o", probes, cache=work / "tiny")
    rows = []
    for count in [4_500, 45_000]:
        many = table.sample(count, replace=True, random_state=0).reset_index(drop=True)
        many = many.assign(id=many.index, text=many.index.astype(str) + " " + many["text"])
        source, scores, cache = work / "many-input.csv", work / "many.csv", work / "many"
        many.to_csv(source, index=False)
        shutil.rmtree(cache, ignore_errors=True)
        done = run("agents", "extract", source, "--probes", probes, "-o", scores, cache=cache)
        rows.append({"rows": count, "seconds": done.seconds, "peak MB": done.peak_megabytes})
    show("agents extract", rows)


def ensemble(work: Path) -> None:
    draw, rows = np.random.default_rng(0), []
    for count in [45_000, 450_000]:
        is_fake = draw.random(count) < 0.5
        logits = (
            draw.normal(size=(count, 1)) + draw.normal(size=(count, 4)) + 1.5 * is_fake[:, None]
        )
        scores = pd.DataFrame(1 / (1 + np.exp(0.75 - logits)), columns=AGENTS).round(6)
        scores.insert(0, "label", np.where(is_fake, "fake", "real"))
        path, folder = work / "made-up.csv", work / "made-up"
        scores.to_csv(path, index_label="id")
        # Early stopping would end the two sizes at different epochs.
        train = run("ensemble", "train", path, "--epochs", 20, "-o", folder)
        predict = run(
            "ensemble", "predict", path, "--ensemble", folder, "-o", work / "verdicts.csv"
        )
        times = {"train s": train.seconds, "predict s": predict.seconds}
        rows.append(
            {
                "rows": count,
                **times,
                "train MB": train.peak_megabytes,
                "predict MB": predict.peak_megabytes,
            }
        )
    show("ensemble, 20 epochs", rows)


def main() -> None:
    options = arguments(__doc__).parse_args()
    work = options.work / "benchmark"
    work.mkdir(parents=True, exist_ok=True)
    extraction(read_isot(options.data / "isot-head"), work)
    ensemble(work)


if __name__ == "__main__":
    main()

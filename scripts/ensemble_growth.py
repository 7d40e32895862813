"""Measure how the CPU time and memory of `ensemble` grow with the rows, on simulated scores.

Usage: python3 scripts/ensemble_growth.py target/release/ensemble
"""

import argparse
import json
import math
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

SIZES = (4_500, 45_000, 450_000)
# How far each agent parts the labels, in standard deviations of its noise.
GAPS = {"style": 1.5, "sentiment": 1.3, "vocabulary": 1.1, "coherence": 0.9}
CUES = "exclamations shouting first_person second_person sharing reporting length politics"
MAKER = "real|fake,simulated#0,news#0,probe,news#0,1"


def simulate(path: Path, rows: int) -> None:
    """Write scores whose agents share most of their noise; the best AUC is about 0.87."""
    draw = random.Random(1)
    cues = [f"cue_{name}" for name in CUES.split()]
    with path.open("w") as file:
        print("id,label", *GAPS, *cues, "text_hash", sep=",", end=",", file=file)
        print("labels,model,panel,readout,probes,format", file=file)
        for row in range(rows):
            is_fake, shared = row % 2, draw.gauss(0, 0.8)
            logits = (gap * (is_fake - 0.5) + shared + draw.gauss(0, 0.6) for gap in GAPS.values())
            values = [1 / (1 + math.exp(-logit)) for logit in logits]
            values += [draw.random() for _ in cues]
            numbers = ",".join(f"{value:.6f}" for value in values)
            file.write(f"{row},{('real', 'fake')[is_fake]},{numbers},{row:016x},{MAKER}\n")


def cost(command: list[str], folder: Path) -> str:
    """Run a command, and give its CPU seconds and peak memory as two cells of a table."""
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{usage.ru_utime + usage.ru_stime:.2f} | {peak_bytes / 1e6:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ensemble", type=Path, help="the built `ensemble` command")
    ensemble = str(parser.parse_args().ensemble.resolve())
    print("| Rows | `train`, s | MB | `predict`, s | MB | Epochs | AUC, network | AUC, linear |")
    print("|---" * 8 + "|")
    for rows in SIZES:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            simulate(folder / "scores.csv", rows)
            train, predict = (
                cost([ensemble, *arguments.split(), "scores.csv"], folder)
                for arguments in ("train -o run", "predict --ensemble run -o verdicts.csv")
            )
            metrics = json.loads((folder / "run/metrics.json").read_text())
        epochs = len(metrics["history"]["training_loss"])
        network, linear = (metrics["comparison"][key]["auc"] for key in ("network", "linear"))
        print(f"| {rows:,} | {train} | {predict} | {epochs} | {network:.3f} | {linear:.3f} |")


if __name__ == "__main__":
    main()

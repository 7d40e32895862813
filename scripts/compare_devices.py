#!/usr/bin/env python3
"""Scores a few articles on the GPU and on the CPU with one build, and compares the scores.

Example: python scripts/compare_devices.py --readout answer --model qwen2.5-7b

Exit 0: they agree within the tolerance. 1: they do not. 2: they could not be compared.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

SAMPLES = Path(__file__).resolve().parent.parent / "data/samples/articles.csv"
AGENTS = ["style", "sentiment", "vocabulary", "coherence"]


def give_up(reason: str) -> NoReturn:
    print(reason, file=sys.stderr)
    sys.exit(2)


def scores(args: argparse.Namespace, readout: str, device: str) -> list[float]:
    layers = args.layers if device == "GPU" else "0"
    command = [args.agents, "extract", args.file, "--limit", str(args.limit), "-o", "-"]
    command += ["--model", args.model, "--readout", readout]
    with tempfile.TemporaryDirectory() as cache:
        settings = {"NEWSJURY_CACHE": cache, "NEWSJURY_GPU_LAYERS": layers}
        try:
            run = subprocess.run(command, capture_output=True, text=True, env=os.environ | settings)
        except OSError as error:
            give_up(f"cannot run {args.agents}: {error.strerror}. Give its path with --agents.")
    # Without a GPU both runs would be on the CPU, and agree.
    said = [line for line in run.stderr.splitlines() if f"Running on the {device}" in line]
    if run.returncode != 0 or not said:
        give_up(f"{run.stderr}The articles were not all scored on the {device}.")
    print(said[0], file=sys.stderr)
    rows = csv.DictReader(run.stdout.splitlines())
    return [float(row[agent]) for row in rows for agent in AGENTS]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", nargs="?", default=SAMPLES, help="articles [our samples]")
    parser.add_argument("--agents", default="agents", help="the command, from a GPU build")
    parser.add_argument("--model", default="smollm2-360m", help="[%(default)s]")
    parser.add_argument("--readout", choices=["probe", "answer"], help="[both]")
    parser.add_argument("--limit", type=int, default=4, help="how many articles [%(default)s]")
    parser.add_argument("--layers", default="all", help="how many go on the GPU [%(default)s]")
    parser.add_argument("--tolerance", type=float, default=0.05, help="[%(default)s]")
    args = parser.parse_args()

    largest = 0.0
    for readout in [args.readout] if args.readout else ["probe", "answer"]:
        pairs = zip(scores(args, readout, "GPU"), scores(args, readout, "CPU"), strict=True)
        gaps = [abs(gpu - cpu) for gpu, cpu in pairs]
        mean, most = sum(gaps) / len(gaps), max(gaps)
        print(f"{readout}: {len(gaps)} scores differ by {mean:.4f} on average, {most:.4f} at most")
        largest = max(largest, most)
    agree = largest <= args.tolerance
    print(f"That is {'within' if agree else 'beyond'} the tolerance of {args.tolerance}.")
    sys.exit(0 if agree else 1)


if __name__ == "__main__":
    main()

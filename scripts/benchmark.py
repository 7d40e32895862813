#!/usr/bin/env python3
"""Measures the speeds in docs/model-card.md, on isot-head. Keep the machine otherwise idle.

Example: cargo build --release --workspace --bins --examples && python scripts/benchmark.py DATA
"""

import sys
from collections.abc import Callable

from benchmark_growth import cues, ensemble, extraction
from benchmark_readouts import against_ceiling, side_by_side, whole_corpus
from corpora import read_isot
from product import arguments, run


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--articles", type=int, default=20, help="for the readouts side by side")
    parts: dict[str, Callable[[], None]] = {
        "readouts": lambda: side_by_side(head.groupby("label").head(options.articles // 2), work),
        "ceiling": lambda: against_ceiling(head, work),
        "corpus": lambda: whole_corpus(head, work),
        "cues": lambda: cues(head, work),
        "memory": lambda: extraction(head, work, sys.executable),
        "ensemble": lambda: ensemble(work),
    }
    parser.add_argument("--only", choices=parts, nargs="+", help="by default all")
    options = parser.parse_args()
    head, work = read_isot(options.data / "isot-head"), options.work / "benchmark"
    work.mkdir(parents=True, exist_ok=True)
    run("agents", "pull")
    for part in options.only or parts:
        parts[part]()


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Measures the figures of docs/model-card.md for news.

Example: cargo build --release && python scripts/measure.py DATA

Readings are cached, so only the first run waits for the models.
"""

from collections.abc import Callable

from measure_behaviour import distinct_agents, evidence, languages, limits
from measure_corpora import disguises, filipino, shortcuts
from product import arguments
from retrain import MODELS
from study_tables import transfer


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--model", choices=MODELS, action="append", help="by default both")
    parser.add_argument(
        "--rows", type=int, default=1000, help="of isot-head, to strip and read again"
    )
    per_model: dict[str, Callable[[str], None]] = {
        "contrast": lambda model: distinct_agents(options.work, model),
    }
    once: dict[str, Callable[[], None]] = {
        "transfer": lambda: transfer(options.data, options.work),
        "disguises": lambda: disguises(options.data, options.work),
        "limits": lambda: limits(options.data, options.work),
        "languages": lambda: languages(options.data, options.work),
        "shortcuts": lambda: shortcuts(options.data, options.work, options.rows),
        "evidence": lambda: evidence(options.data, options.work),
        "filipino": lambda: filipino(options.data, options.work),
    }
    parser.add_argument("--only", choices=[*per_model, *once], nargs="+", help="by default all")
    options = parser.parse_args()
    for part in options.only or [*per_model, *once]:
        if part in once:
            once[part]()
        else:
            for model in options.model or MODELS:
                per_model[part](model)


if __name__ == "__main__":
    main()

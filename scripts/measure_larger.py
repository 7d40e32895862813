#!/usr/bin/env python3
"""Holds a larger model against the default: fitted on the same rows, and as a second reader.

Every row is from the half of its corpus that chose no setting, and is scored by probes that were
fitted without that corpus. docs/model-card.md has the result.

Example: cargo build --release && python scripts/measure_larger.py DATA
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from corpora import BY_OUTLET, COLUMNS, read_table, write_tables
from product import AGENTS, arguments, run, show
from retrain import ENGLISH, NEWS_DESKS, SETTINGS
from study_tables import left_out

LARGER = "HuggingFaceTB/SmolLM2-1.7B-Instruct:q4_0"
# Each ends about a third of the way up.
LAYERS = {ENGLISH: "8+10", LARGER: "7+9"}
# Of each label: in each corpus for the fit, and among all that the default leaves undecided.
ROWS = 14
UNDECIDED_ROWS = 60
RESAMPLES = 2000

Figure = Callable[[pd.DataFrame, Any, str], Any]


def chosen_rows(data: Path, work: Path, most_rows: int) -> pd.DataFrame:
    """An even sample, and more undecided rows, which nothing is fitted on."""
    rows = left_out(data, work).rename_axis("id").reset_index()
    rows = rows[rows["corpus"].isin([*BY_OUTLET, *NEWS_DESKS])].sample(frac=1, random_state=0)
    rows["sampled"] = rows.groupby(["corpus", "label"]).cumcount() < most_rows
    rows["undecided"] = rows["reviewed"] & ~rows["flagged"]
    is_early = rows.groupby(["undecided", "label"]).cumcount() < UNDECIDED_ROWS
    return rows[rows["sampled"] | (rows["undecided"] & is_early)].set_index("id", drop=False)


def scores(rows: pd.DataFrame, model: str, folder: Path) -> Any:
    """The agents' mean for each row."""
    probes, scored, parts = folder / "probes.json", folder / "scores.csv", []
    flags = f"--model {model} --layers {LAYERS[model]} {SETTINGS} --contrast-weight 0 --folds 2"
    fitted = rows[rows["sampled"] & (rows["corpus"] != "ppn")].groupby("corpus")
    files = write_tables({str(name): it[COLUMNS] for name, it in fitted}, folder)
    for name, own in rows.groupby("corpus"):
        others = [path for other, path in files.items() if other != name]
        run("agents", "fit", *others, *flags.split(), "-o", probes)
        path = write_tables({"own": own[COLUMNS]}, folder)["own"]
        run("agents", "extract", path, "--probes", probes, "-o", scored)
        parts.append(read_table(scored).set_index("id")[AGENTS].astype(float).mean(axis=1))
    return pd.concat(parts)


def pooled_auc(rows: pd.DataFrame, counts: Any, column: str) -> Any:
    """One for each draw. `counts` has a column for each, with how often it holds each row."""
    fake, real = (rows[rows["label"] == label] for label in ["fake", "real"])
    wins = (np.sign(np.subtract.outer(fake[column].to_numpy(), real[column].to_numpy())) + 1) / 2
    fakes, reals = (counts.loc[it.index].to_numpy() for it in (fake, real))
    return (fakes * (wins @ reals)).sum(axis=0) / fakes.sum(axis=0) / reals.sum(axis=0)


def mean_auc(rows: pd.DataFrame, counts: Any, column: str) -> Any:
    """As in the model card, a corpus with no reliable rows is held against the news desks."""
    desks = rows[rows["corpus"].isin(NEWS_DESKS)]
    corpora = [rows[rows["corpus"] == name] for name in BY_OUTLET]
    both = [it if it["label"].nunique() > 1 else pd.concat([it, desks]) for it in corpora]
    return np.mean([pooled_auc(it, counts, column) for it in both], axis=0)


def compared(name: str, rows: pd.DataFrame, figure: Figure, strata: list[str]) -> dict[str, Any]:
    """With 95% intervals of the differences, from resamples that all readers share."""
    draw = np.random.default_rng(0).multinomial
    counts = pd.concat(
        pd.DataFrame(draw(len(it), [1 / len(it)] * len(it), 1 + RESAMPLES).T, index=it.index)
        for _, it in rows.groupby(strata)
    )
    counts[0] = 1
    aucs = {it: figure(rows, counts, it) for it in ["shipped", "small", "larger", "both"]}
    gaps = {
        f"{a} - {b}": "{:+.3f} to {:+.3f}".format(
            *np.quantile((aucs[a] - aucs[b])[1:], [0.025, 0.975])
        )
        for a, b in [("larger", "small"), ("larger", "shipped"), ("both", "shipped")]
    }
    labels = rows["label"].value_counts().to_dict()
    return {"rows": name, **labels, **{reader: it[0] for reader, it in aucs.items()}, **gaps}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--rows", type=int, default=ROWS, help="of each label in each corpus")
    options = parser.parse_args()
    rows = chosen_rows(options.data, options.work, options.rows)
    for column, model in [("small", ENGLISH), ("larger", LARGER)]:
        rows[column] = scores(rows, model, options.work / "larger" / column)
    rows["shipped"] = rows["probability"]
    rows["both"] = rows["shipped"] + rows["larger"]
    sample = rows[rows["sampled"]]
    show(
        "AUC",
        [
            compared("mean over corpora", sample, mean_auc, ["corpus", "label"]),
            compared("undecided", rows[rows["undecided"]], pooled_auc, ["label"]),
        ],
    )

    # Each reader flags as many reliable rows of the sample as the shipped default does.
    is_real = sample["label"] == "real"
    share, found = sample["flagged"][is_real].mean(), []
    groups = {
        "unreliable, caught": sample[~is_real & sample["flagged"]],
        "unreliable, undecided": rows[(rows["label"] == "fake") & rows["undecided"]],
        "unreliable, missed": sample[~is_real & ~sample["reviewed"]],
        "reliable, flagged": sample[is_real & sample["flagged"]],
        "reliable, undecided": rows[(rows["label"] == "real") & rows["undecided"]],
        "reliable, passed": sample[is_real & ~sample["reviewed"]],
    }
    bars = sample[is_real][["small", "larger"]].quantile(1 - share)
    for name, group in groups.items():
        found.append(
            {"by the default": name, "rows": len(group), **group[bars.index].gt(bars).sum()}
        )
    show(f"Rows flagged, at a bar that flags {share:.0%} of the reliable ones", found)


if __name__ == "__main__":
    main()

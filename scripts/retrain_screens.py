#!/usr/bin/env python3
"""Rebuilds the screens in data/fitted, which tell the texts that a panel is not meant for.

Example: cargo build --release && python scripts/retrain_screens.py DATA

It prints how many fitting rows each `screen_from` of data/shipped.toml would stop, out of fold.
"""

import json
import shutil
import tomllib
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import tasks
from corpora import fitting_corpora, read_news, read_table, write_tables
from product import ROOT, arguments, run, show

ROWS_A_CORPUS = 30
NOT_NEWS = ["LegalDocument", "ProductReview", "TechnicalWriting", "PersonalCommunication"]
TOPICS = ["science", "business", "crime", "religion"]


def some(table: pd.DataFrame, rows: int = ROWS_A_CORPUS) -> pd.DataFrame:
    return tasks.shuffled(table).head(rows)


def half_cut(table: pd.DataFrame) -> pd.DataFrame:
    """Otherwise a screen would learn that news is long and has a headline."""
    cut = table.iloc[::2]
    texts = [" ".join(text.split()[: 45 + row * 7 % 60]) for row, text in enumerate(cut["text"])]
    return pd.concat([table.iloc[1::2], cut.assign(title="", text=texts)])


def written(path: str) -> pd.DataFrame:
    table = read_table(ROOT / "data" / f"{path}.jsonl")
    return table.assign(title=table["title"].fillna("") if "title" in table else "")


def news(data: Path, is_english: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Rants, rumours and satire are news here. So are model-written reports, or else being
    model-written would mark the other kind."""
    corpora = list(fitting_corpora(data).values())
    corpora += [
        read_news(data, "semeval19"),
        read_news(data, "fake_or_satire").query("label == 'satire'"),
    ]
    own = [some(written("contrast/news-fit"), 110), some(written("own/arguments"), 40)]
    if not is_english:
        corpora += [tasks.foreign(data, code).fitting for code in tasks.FOREIGN]
        own += [some(written("own/news-philippines"), 60)]
    inside = half_cut(pd.concat([*map(some, corpora), *own]))
    rants = written("own/news-quoting").query("label == 'fake'")
    inside = pd.concat([inside, rants, some(written("own/news-science"))]).drop_duplicates("text")

    other = written("own/not-news")
    prose = pd.concat(read_table(data / "authorship" / f"{n}.csv") for n in ["biscope", "l2r"])
    prose = prose[(prose["label"] == "human") & prose["kind"].isin(["Yelp", "Creative", *NOT_NEWS])]
    return inside, pd.concat(
        [other[(other["language"] == "en") | (not is_english)], some(prose, 90)]
    )


def topic(data: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    own = written("own/subjects")
    inside = pd.concat([own[own["label"].isin(TOPICS)], some(tasks.topic(data).fitting, 500)])
    gossip = some(read_news(data, "celebrity"), 80)
    politics = some(read_table(data / "isot" / "True.csv").query("subject == 'politicsNews'"), 80)
    real = pd.concat([gossip, politics]).sample(frac=1, random_state=0)
    headlines = real.iloc[:120].assign(text=real["title"].iloc[:120].str.lower(), title="")
    return inside, pd.concat([own[~own["label"].isin(TOPICS)], headlines, real.iloc[120:]])


SCREENS: dict[str, Callable[[Path], tuple[pd.DataFrame, pd.DataFrame]]] = {
    "news-smollm2-135m": lambda data: news(data, is_english=True),
    "news-multilingual": lambda data: news(data, is_english=False),
    "topic-multilingual": topic,
}


def panel_for(name: str) -> str:
    """It shows the model what the screened panel shows it, so the mean states are the same."""
    base = tomllib.loads((ROOT / "data" / "panels" / f"{name}.toml").read_text())
    lines = ['name = "screen"', 'labels = ["inside", "outside"]']
    lines += ['agents = [{ name = "foreign", high = "a text of another kind" }]']
    lines += [f"{key} = {json.dumps(base[key])}" for key in ["persona", "introduction"]]
    for table in ["shortcuts", "fit"]:
        lines += [f"{table}.{key} = {json.dumps(it)}" for key, it in base.get(table, {}).items()]
    return "\n".join(lines)


def train(name: str, data: Path, folder: Path) -> None:
    base, _, model = name.partition("-")
    inside, outside = SCREENS[name](data)
    rows = pd.concat([inside.assign(label="inside"), outside.assign(label="outside")])
    table = write_tables({"rows": tasks.tidy(rows, "rows")}, folder)["rows"]
    panel, probes, scores = folder / "panel.toml", folder / "screen.json", folder / "scores.csv"
    panel.write_text(panel_for(base))
    shipped = ROOT / "data" / "fitted" / name
    view = json.loads((shipped / "probes.json").read_text())["view"]
    flags: list[object] = ["--layers", "+".join(map(str, view["layers"]))]
    flags += ["--max-tokens", view["max_tokens"]] if view["max_tokens"] else []
    flags += ["--headline-weight", view["headline_weight"], "--question-weight", 0]
    flags += ["--model", model, "--folds", 4, "--ridge", "1,0.3,3"]
    run("agents", "fit", table, "--panel", panel, *flags, "-o", probes)
    run("agents", "extract", table, "--panel", panel, "--probes", probes, "-o", scores)
    shutil.copyfile(probes, shipped / "screen.json")
    scored = pd.read_csv(scores).dropna(subset="foreign")
    stopped = [
        {"screen_from": cut, **(scored["foreign"] >= cut).groupby(scored["label"]).mean()}
        for cut in [0.3, 0.4, 0.5, 0.55, 0.6, 0.65, 0.7, 0.8]
    ]
    show(name, stopped)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=SCREENS, nargs="+", help="by default all")
    options = parser.parse_args()
    for name in options.only or SCREENS:
        train(name, options.data, options.work / f"screen-{name}")


if __name__ == "__main__":
    main()

"""The labelled corpora of a data folder, cleared of repeats, as tables that the commands read."""

from pathlib import Path

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

NEWS = ["horne", "buzzfeed", "politifact", "celebrity", "amt"]
# More would teach Reuters house style, and take longer to read.
ISOT_ROWS_PER_LABEL = 400
# Cosine similarity of word triples above which two texts are one story.
SAME_STORY = 0.5
COLUMNS = ["id", "title", "text", "label"]


def read_table(path: Path) -> pd.DataFrame:
    if path.suffix == ".jsonl":
        return pd.read_json(path, lines=True, dtype=False)
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def read_isot(folder: Path) -> pd.DataFrame:
    parts = [
        read_table(folder / f"{name}.csv").assign(label=label)
        for name, label in [("True", "real"), ("Fake", "fake")]
    ]
    table = pd.concat(parts, ignore_index=True)
    return table.assign(id=[f"{folder.name}-{row + 1}" for row in table.index])[COLUMNS]


def read_news(data: Path, name: str, folder: str = "news") -> pd.DataFrame:
    table = read_table(data / folder / f"{name}.csv")
    table["id"] = [f"{name}-{row + 1}" for row in table.index]
    table["label"] = table["label"].replace({"legit": "real"})
    return table


def without_repeats(table: pd.DataFrame) -> pd.DataFrame:
    """Keeps the first of each story. A fake rewritten from its real pair is no repeat."""
    triples = TfidfVectorizer(ngram_range=(3, 3), binary=True, use_idf=False)
    vectors = triples.fit_transform(table["text"].str[:3000])
    similar = (vectors @ vectors.T).tocoo()
    corpus, label = table["corpus"].to_numpy(), table["label"].to_numpy()
    later, earlier = similar.row, similar.col
    is_pair = (
        (corpus[later] == "amt") & (corpus[earlier] == "amt") & (label[later] != label[earlier])
    )
    repeats = later[(similar.data > SAME_STORY) & (earlier < later) & ~is_pair]
    return table.drop(table.index[sorted(set(repeats))])


def fitting_corpora(data: Path) -> dict[str, pd.DataFrame]:
    """Every corpus that shipped weights may be fitted on. No story of isot-head is among them."""
    tables = {"isot-head": read_isot(data / "isot-head")}
    tables |= {name: read_news(data, name) for name in NEWS}
    tables["isot"] = read_isot(data / "isot")
    rows = pd.concat(
        [table.assign(corpus=name) for name, table in tables.items()], ignore_index=True
    )
    rows = without_repeats(
        rows[rows["label"].isin(["real", "fake"]) & (rows["text"].str.strip() != "")]
    )
    corpora = {name: rows[rows["corpus"] == name][COLUMNS] for name in [*NEWS, "isot"]}
    corpora["isot"] = corpora["isot"].groupby("label").sample(ISOT_ROWS_PER_LABEL, random_state=0)
    return corpora


def write_tables(tables: dict[str, pd.DataFrame], folder: Path) -> dict[str, Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = {name: folder / f"{name}.csv" for name in tables}
    for name, table in tables.items():
        table.to_csv(paths[name], index=False)
    return paths

"""The labelled corpora of a data folder, cleared of repeats, as tables that the commands read."""

import zlib
from functools import cache
from pathlib import Path

import pandas as pd
from sklearn.feature_extraction.text import HashingVectorizer

RELIABLE = ["allsides", "worldwide", "debunks"]
# The most rows of each label. More of ISOT would teach Reuters house style, and all take time.
NEWS = {
    "horne": 150,
    "buzzfeed": 150,
    "politifact": 150,
    "politifact_2018": 200,
    "celebrity": 100,
    "amt": 120,
    "kinit": 200,
    "fake_or_satire": 250,
    "isot": 400,
}
# The others are labelled by a claim that the page is about, or are gossip or sober rewrites.
BY_OUTLET = [name for name in NEWS if name not in ["politifact_2018", "celebrity", "amt"]] + ["ppn"]
SHORT_ROWS = 200
# Cosine similarity of word triples above which two texts are one story.
SAME_STORY = 0.5
# A shorter text gets no verdict.
LEAST_WORDS = 40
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
    triples = HashingVectorizer(
        ngram_range=(3, 3), binary=True, alternate_sign=False, n_features=2**26
    )
    vectors = triples.transform(table["text"].str[:3000])
    similar = (vectors @ vectors.T).tocoo()
    corpus, label = table["corpus"].to_numpy(), table["label"].to_numpy()
    later, earlier = similar.row, similar.col
    is_pair = (
        (corpus[later] == "amt") & (corpus[earlier] == "amt") & (label[later] != label[earlier])
    )
    repeats = later[(similar.data > SAME_STORY) & (earlier < later) & ~is_pair]
    return table.drop(table.index[sorted(set(repeats))])


@cache
def fitting_corpora(data: Path) -> dict[str, pd.DataFrame]:
    """Every English corpus that shipped weights may be fitted on, with no story of isot-head."""
    tables = {"isot-head": read_isot(data / "isot-head")}
    tables |= {name: read_news(data, name, "reliable") for name in RELIABLE}
    tables |= {
        name: read_isot(data / name) if name == "isot" else read_news(data, name) for name in NEWS
    }
    rows = pd.concat(
        [it.assign(corpus=name, row=it.index.astype(str)) for name, it in tables.items()],
        ignore_index=True,
    )
    is_long = rows["text"].str.split().str.len() >= LEAST_WORDS
    rows = without_repeats(rows[rows["label"].isin(["real", "fake"]) & is_long])
    # Many of those are transcripts and official documents.
    rows = rows[(rows["corpus"] != "politifact_2018") | (rows["label"] == "fake")]
    # In the order of a hash, so that the rows which are kept do not depend on those dropped.
    rows = rows.sort_values("id", key=lambda ids: ids.map(lambda it: zlib.crc32(it.encode())))
    corpora = {name: rows[rows["corpus"] == name].dropna(axis=1) for name in [*RELIABLE, *NEWS]}
    return corpora | {name: corpora[name].groupby("label").head(NEWS[name]) for name in NEWS}


def short_texts(data: Path) -> dict[str, pd.DataFrame]:
    """Reliable texts of under 200 words, which the other corpora lack: BBC reports, and the
    openings of fact-checks, where the hoax takes up the most room."""
    reports = read_table(data / "authorship" / "xsum.csv").query("label == 'human'")
    reports = reports.drop_duplicates("pair").head(SHORT_ROWS)
    checks = fitting_corpora(data)["debunks"].head(SHORT_ROWS)
    openings = checks["text"].str.extract(r"(?s)^(.{300,}?[.!?][\"”]?)\s", expand=False)
    return {
        "xsum": reports.assign(id="xsum-" + reports["pair"], title="", label="real"),
        "debunks": checks.assign(id=checks["id"] + "-start", text=openings.fillna(checks["text"])),
    }


def is_for_choosing(table: pd.DataFrame) -> pd.Series:
    """Settings are chosen by the scores of these rows, and figures come from the other half."""
    corpus = table["corpus"].iloc[0]
    story = table.get("pair", table.get("group", table["row"]))
    return story.map(lambda it: zlib.crc32(f"{corpus}{it}".encode()) % 2 == 0)


def write_tables(tables: dict[str, pd.DataFrame], folder: Path) -> dict[str, Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = {name: folder / f"{name}.csv" for name in tables}
    for name, table in tables.items():
        table.to_csv(paths[name], index=False)
    return paths

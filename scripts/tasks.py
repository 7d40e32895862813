"""The rows that the panels other than `news` are fitted on, and those held out to measure them.

Settings were chosen on fitting rows, so no held-out row has had a say.
"""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from corpora import (
    COLUMNS,
    fitting_corpora,
    is_for_choosing,
    read_isot,
    read_news,
    read_table,
    without_repeats,
)
from product import ROOT
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import TfidfVectorizer

# Of 22,501. More takes longer to read, and gains little.
ENGLISH_SENTENCES = 4000
HELD_OUT_SHARE = 0.25
FOREIGN = ["es", "pt", "de"]
GERMAN_OUTLETS_HELD_OUT = ["zeit.de", "de.rt.com", "compact-online.de", "freiewelt.net"]
# Of each corpus of reliable reports, to fit `claims` on and to measure it.
REPORTS = 50
# Cosine similarity of words above which two of FNC-1's rows are on one story.
SAME_RUMOUR = 0.2
AUTHORSHIP = ["xsum", "detectrl", "l2r", "biscope", "outfox"]
# Of each label, from each of those corpora.
AUTHORSHIP_ROWS = 150
# Shorter texts get no verdict.
AUTHORSHIP_WORDS = 80
ENDINGS = 24
# The rows of a pair, and of one article across generators, share this many opening words.
OPENING_WORDS = 12


@dataclass
class Split:
    fitting: pd.DataFrame
    held_out: pd.DataFrame


def tidy(table: pd.DataFrame, corpus: str) -> pd.DataFrame:
    ids = [f"{corpus}-{row + 1}" for row in range(len(table))]
    title = table["title"] if "title" in table else ""
    table = table.assign(id=ids, title=title, label=table["label"].str.lower(), corpus=corpus)
    return table[[*COLUMNS, "corpus"]]


def shuffled(table: pd.DataFrame) -> pd.DataFrame:
    return table.sample(frac=1, random_state=0)


def halves(table: pd.DataFrame) -> Split:
    table, middle = shuffled(table), len(table) // 2
    return Split(table.iloc[:middle], table.iloc[middle:])


def opening(table: pd.DataFrame) -> pd.Series:
    return table["text"].str.lower().str.findall(r"\w+").str[:OPENING_WORDS].str.join(" ")


def last_quarter_held_out(table: pd.DataFrame) -> Split:
    """Of each corpus, in a shuffled order. Rows that open alike stay together."""
    table = shuffled(table)
    table = table.assign(opening=opening(table))
    firsts = table.drop_duplicates("opening")
    place = firsts.groupby("corpus").cumcount() / firsts.groupby("corpus")["id"].transform("size")
    is_held_out = table["opening"].isin(firsts["opening"][place >= 1 - HELD_OUT_SHARE])
    return Split(table[~is_held_out], table[is_held_out])


def checkthat(data: Path, name: str) -> pd.DataFrame:
    path = data / "checkworthy" / f"CT24_checkworthy_{name}.tsv"
    table = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)
    names = {"Text": "text", "tweet_text": "text", "class_label": "label"}
    return tidy(table.rename(columns=names), name.partition("_")[0])


def checkworthy(data: Path) -> dict[str, Split]:
    english = shuffled(checkthat(data, "english_train")).groupby("label")
    return {
        "english": Split(english.head(ENGLISH_SENTENCES // 2), checkthat(data, "english_dev-test")),
        "dutch": Split(checkthat(data, "dutch_train"), checkthat(data, "dutch_dev")),
    }


def authorship(data: Path) -> dict[str, pd.DataFrame]:
    """Every corpus that `authorship` is fitted on. Rows that open alike are in one of them."""
    tables = {name: read_table(data / "authorship" / f"{name}.csv") for name in AUTHORSHIP}
    # No other corpus has plain wire copy, which is smooth enough to pass for a model's.
    wire = shuffled(read_isot(data / "isot").query("label == 'real'")).head(250)
    world = read_news(data, "worldwide", "reliable")
    reports = pd.concat([wire, world]).assign(label="human")
    tables["reports"] = pd.concat([reports, read_news(data, "kinit").assign(label="ai")])
    rows = pd.concat([tidy(table, name) for name, table in tables.items()], ignore_index=True)
    rows = rows.assign(title="", label=rows["label"].replace({"llm": "ai"}))
    rows = rows[rows["text"].str.split().str.len() >= AUTHORSHIP_WORDS].drop_duplicates("text")
    is_first = rows.groupby(opening(rows))["corpus"].transform("first") == rows["corpus"]
    rows = shuffled(rows[is_first]).groupby(["corpus", "label"]).head(AUTHORSHIP_ROWS)
    return {str(name): table for name, table in rows.groupby("corpus")}


def with_endings(table: pd.DataFrame) -> pd.DataFrame:
    """Adds the last 8 to 60 words of some texts. Without them, `submit` takes short texts for AI.

    The start would not do: the AI texts of XSum open with a human's words.
    """
    some = shuffled(table).head(ENDINGS)
    endings = [" ".join(text.split()[-(8 + row % 53) :]) for row, text in enumerate(some["text"])]
    return pd.concat([table, some.assign(text=endings, id=some["id"] + "-end")])


def topic(data: Path) -> Split:
    return halves(tidy(read_table(data / "topic" / "headlines.csv"), "headlines"))


def foreign(data: Path, code: str) -> Split:
    """Two fifths are held out: whole pairs in Portuguese, and whole outlets in German."""
    table = read_news(data, code, "languages")
    if code == "de":
        is_held_out = table["source"].isin(GERMAN_OUTLETS_HELD_OUT)
    else:
        story = table["group"] if code == "pt" else table["id"]
        place = table.groupby("label").cumcount().groupby(story).transform("min")
        is_held_out = place >= 0.6 * len(table) / 2
    return Split(table[~is_held_out][COLUMNS], table[is_held_out][COLUMNS])


def filipino(data: Path) -> Split:
    table = read_table(data / "filipino" / "articles.csv").rename(columns={"article": "text"})
    table["label"] = table["label"].map({"0": "real", "1": "fake"})
    split = halves(tidy(table, "filipino"))
    distinct = without_repeats(pd.concat([split.fitting, split.held_out]))
    return Split(split.fitting, split.held_out[split.held_out.index.isin(distinct.index)])


def satire(data: Path) -> Split:
    tables = [tidy(read_news(data, name), name) for name in ["fake_or_satire", "horne"]]
    table = pd.concat(tables, ignore_index=True)
    is_usable = (table["label"] != "real") & (table["text"].str.strip() != "")
    return last_quarter_held_out(without_repeats(table[is_usable]))


def strength(data: Path) -> Split:
    """Some press releases are held out, whole. The others and PubMed's sentences are fitted on."""
    names = {"0": "no_claim", "1": "correlation", "2": "conditional_cause", "3": "cause"}

    def sentences(corpus: str) -> pd.DataFrame:
        table = read_table(data / "reasoning" / f"causal_{corpus}.csv")
        tidied = tidy(table.assign(text=table["sentence"], label=table["label"].map(names)), corpus)
        return tidied.assign(release=table.get("sentId", tidied["id"]))

    press, pubmed = sentences("press"), sentences("pubmed")
    press["release"] = press["release"].str.rsplit("-", n=2).str[0]
    releases = press["release"].drop_duplicates().sample(frac=HELD_OUT_SHARE, random_state=0)
    held_out = press[press["release"].isin(releases)]
    pubmed = pubmed[~pubmed["text"].isin(held_out["text"])]
    return Split(pd.concat([press.drop(held_out.index), pubmed], ignore_index=True), held_out)


def reliable_reports(data: Path) -> Split:
    """With their headlines. The wire reports that are held out are those of isot-head."""
    corpora = fitting_corpora(data)
    tables = [corpora["allsides"], corpora["debunks"]]
    wire = corpora["isot"].query("label == 'real'")
    unseen = read_isot(data / "isot-head").query("label == 'real'").assign(corpus="isot")
    fitting = pd.concat([*(it[is_for_choosing(it)] for it in tables), wire])
    held_out = pd.concat([*(it[~is_for_choosing(it)] for it in tables), unseen])
    halves = [
        it.groupby("corpus").head(REPORTS)[[*COLUMNS, "corpus"]] for it in [fitting, held_out]
    ]
    return Split(*(it.assign(label="reliable") for it in halves))


def headlines(data: Path) -> Split:
    """FNC-1's headlines with a body on their story. Every second story is held out, whole."""
    table = read_table(data / "headlines" / "fnc.csv").query("label != 'unrelated'")
    words = TfidfVectorizer(stop_words="english", sublinear_tf=True)
    vectors = words.fit_transform((table["title"] + " ") * 5 + table["text"])
    is_linked = (vectors @ vectors.T).toarray() > SAME_RUMOUR
    for column in ["title", "text"]:
        cells = table[column].to_numpy(object)
        is_linked |= cells[:, None] == cells
    table = table.assign(story=connected_components(is_linked)[1], corpus="fnc")
    # In the order of their denials, so that the halves have about as many.
    sizes = (table["label"] == "disagree").groupby(table["story"]).agg(["sum", "size"])
    stories = sizes.sort_values(["sum", "size"], ascending=False, kind="stable").index
    is_held_out = table["story"].isin(stories[1::2])
    return Split(table[~is_held_out], table[is_held_out])


def exaggerations(data: Path) -> Split:
    """A press release's finding as the headline, and its paper's as the body."""
    table = read_table(data / "headlines" / "exaggeration.csv").assign(corpus="exaggeration")
    return Split(table.iloc[::2], table.iloc[1::2])


def arguments(data: Path) -> pd.DataFrame:
    """Our own articles, and some reliable reports so that plain news is known too."""
    written = read_table(ROOT / "data" / "own" / "arguments.jsonl")
    single = read_table(ROOT / "data" / "claims" / "development.jsonl")
    # Ours are all short, and the panel must not take that for a fault.
    agreed = headlines(data).fitting.query("label == 'agree'").drop_duplicates("text")
    wire = fitting_corpora(data)["isot"].query("label == 'real'").tail(REPORTS)
    short = pd.concat([agreed.head(REPORTS), wire])[COLUMNS]
    openings = short["text"].str.extract(r"(?s)^(.{400,}?[.!?][\"”]?)\s", expand=False)
    # Nor a model's way of writing.
    plain = [own(f"news-{it}").query("label == 'real'") for it in ["world", "science"]]
    real = [reliable_reports(data).fitting, short.assign(text=openings).dropna()]
    reports = pd.concat([*real, *plain])
    parts = [
        written,
        single.assign(label=single["expected"], story=single["id"]),
        reports.assign(label="sound", story=reports["id"]),
    ]
    table = pd.concat(parts, ignore_index=True)
    return tidy(table, "arguments").assign(story=table["story"])


def own(name: str) -> pd.DataFrame:
    """Our own model-written texts."""
    return tidy(read_table(ROOT / "data" / "own" / f"{name}.jsonl"), name)

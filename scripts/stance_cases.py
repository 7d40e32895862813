"""Articles, each with a claim, the sentence that matches it, and what the article does with it."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import read_table
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import TfidfVectorizer

STANCES = {"for": "asserts", "against": "denies", "observing": "reports"}
STANCES |= {"agree": "asserts", "disagree": "denies", "discuss": "reports"}
# The label of a case that is known only not to assert its claim.
OTHER = "other"
FAKES = ["politifact_2018", "fake_or_satire", "horne", "buzzfeed"]
# TF-IDF cosine from which a text and a fact-check are taken to be about one claim.
SAME_CLAIM = 0.5
TWEETS, NEAR_MISSES = 400, 160
SENTENCE_END = re.compile(r"(?:(?<=[a-z0-9]{2}[.!?])|(?<=[.!?][\"”]))\s+(?=[A-Z\"“])|\s*\n\s*")
QUOTATION = re.compile(r"(?:^|(?<=\s))[\"“]([^\"“”\n]{40,})[\"”]")
COLUMNS = ["corpus", "story", "title", "text", "claim", "sentence", "label"]


def sentences(title: str, text: str) -> list[str]:
    return [it for it in [title, *SENTENCE_END.split(text)] if it.strip()]


def with_nearest_sentence(table: pd.DataFrame, words: TfidfVectorizer) -> pd.DataFrame:
    def nearest(title: str, text: str, claim: str) -> str:
        own = sentences(title, text)
        return own[int((words.transform(own) @ words.transform([claim]).T).toarray().argmax())]

    return table.assign(sentence=list(map(nearest, table["title"], table["text"], table["claim"])))


def with_nearest_claim(
    table: pd.DataFrame, claims: pd.Series, words: TfidfVectorizer, first: int = 12
) -> pd.DataFrame:
    """The claim nearest to one of the first sentences, with the headline. One article for each."""
    vectors = words.transform(claims).T.tocsr()
    rows = []
    for row in table.to_dict("records"):
        own = [it for it in sentences(row["title"], row["text"])[:first] if len(it.split()) > 5]
        if own:
            cosines = (words.transform(own) @ vectors).toarray()
            at, claim = np.unravel_index(cosines.argmax(), cosines.shape)
            found = {"sentence": own[at], "claim": claims.iloc[claim], "cosine": cosines.max()}
            rows.append(row | found)
    nearest = pd.DataFrame(rows).sort_values("cosine", ascending=False, kind="stable")
    return nearest.drop_duplicates("claim").drop_duplicates("text")


def headlines(data: Path, words: TfidfVectorizer) -> pd.DataFrame:
    """Emergent's headlines and the Fake News Challenge's bodies, which share their stories."""
    emergent = read_table(data / "headlines" / "emergent.csv")
    emergent = emergent.assign(corpus="emergent", text=emergent["title"], title="")
    fnc = read_table(data / "headlines" / "fnc.csv").query("label != 'unrelated'")
    fnc = fnc.assign(corpus="fnc", claim=fnc["title"], title="")
    both = pd.concat(
        [emergent.assign(sentence=emergent["text"]), with_nearest_sentence(fnc, words)],
        ignore_index=True,
    )
    nodes, names = pd.factorize(pd.concat([both["claim"], both["text"]]))
    claims, texts = np.split(nodes, 2)
    links = coo_matrix((np.ones(len(both)), (claims, texts)), shape=(len(names),) * 2)
    stories = connected_components(links, directed=False)[1][claims]
    both = both.assign(story=both.groupby(stories)["claim"].transform("min"))
    # A headline that is itself a denial or a question is not what a fact-check takes as its claim.
    is_claim = ~both["claim"].str.contains(r"(?i)\?|hoax|fake|debunk|\bden(?:y|ie)|\bnot?\b|n['’]t")
    return both[is_claim].assign(label=both["label"].map(STANCES))


def debunks(data: Path, rated: pd.DataFrame, words: TfidfVectorizer) -> pd.DataFrame:
    """Fact-checks, with their first quotation as the claim, and with real claims rated false."""
    table = read_table(data / "reliable" / "debunks.csv")
    table = table.assign(story="debunks-" + table["id"], label=OTHER)
    quoted = table.assign(claim=table["text"].str.extract(QUOTATION, expand=False)).dropna()
    quoted["claim"] = quoted["claim"].map(lambda it: max(sentences("", it), key=len))
    bare = quoted.assign(text=quoted["text"].str.replace('["“”]', "", regex=True))
    false = rated[rated["rating"].str.contains("(?i)false|pants|barely")]
    real = with_nearest_claim(table, false["claim"], words).query("cosine >= @SAME_CLAIM")
    return pd.concat(
        [
            with_nearest_sentence(quoted, words).assign(corpus="debunks"),
            with_nearest_sentence(bare, words).assign(corpus="debunks, no quotation marks"),
            real.assign(corpus="debunks, rated false", label="denies"),
        ]
    )


def sober(data: Path) -> pd.DataFrame:
    """Disinformation in the style of news, with its first long sentence as the claim. Only the rest
    of the text tells it from a fact-check that gives a claim bare."""
    table = read_table(data / "news" / "kinit.csv")
    long = table["text"].map(lambda text: [it for it in sentences("", text) if len(it) > 60])
    table = table.assign(claim=long.str[0], sentence=long.str[0], story="kinit-" + table["group"])
    return table.dropna().assign(corpus="sober disinformation", label="asserts")


def cases(data: Path) -> pd.DataFrame:
    archive, rated = (read_table(data / "matching" / f"{it}.csv") for it in ["archive", "rated"])
    claims = pd.concat([archive["claim"], rated["claim"]])
    words = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit(claims)

    tweets = read_table(data / "matching" / "train.csv").sample(TWEETS, random_state=0)
    tweets["claim"] = tweets["match"].map(archive.set_index("id")["claim"])
    tweets = tweets.dropna().assign(corpus="tweets", title="", sentence=tweets["text"])
    fakes = pd.concat(read_table(data / "news" / f"{it}.csv") for it in FAKES)
    fakes = with_nearest_claim(fakes.query("label == 'fake'"), archive["claim"], words, first=1)
    fakes = fakes.query("cosine >= @SAME_CLAIM").assign(corpus="fake articles")
    bodies = with_nearest_sentence(fakes.assign(title=""), words).assign(title=fakes["title"])
    asserting = pd.concat([tweets, fakes, bodies.assign(corpus="fake articles, in the body")])
    asserting = asserting.assign(label="asserts")
    # A match can be wrong. These reports only come near their claims.
    near = with_nearest_claim(read_table(data / "reliable" / "allsides.csv"), claims, words)
    near = near.query("cosine < @SAME_CLAIM").head(NEAR_MISSES)
    others = pd.concat([asserting, near.assign(corpus="near misses", label="reports")])
    others["story"] = others["claim"]
    parts = [headlines(data, words), debunks(data, rated, words), sober(data), others]
    return pd.concat(parts)[COLUMNS].reset_index(drop=True)

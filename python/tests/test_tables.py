"""What goes in and what comes out. The cues need no model."""

import datetime
import decimal
import json
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from support import Case, articles, run

import newsjury
from newsjury.sklearn import AgentScores

TEXTS = ["Wake up! They lied to you!", "The council voted, a clerk said."]


def cues() -> newsjury.Newsroom:
    return newsjury.Newsroom(readout="cues")


class Tables(Case):
    def test_extract_gives_the_rows_of_the_command(self) -> None:
        frame = articles(6).rename(columns={"text": "Body"}).assign(year=2020)
        frame.loc[0, "Body"] = "<p>It <b>passed</b> today!</p>"
        frame.to_csv(self.folder / "in.csv", index=False)
        printed = run("agents", "extract", self.folder / "in.csv", "--readout=cues", "--keep=year")
        expected = pd.DataFrame(map(json.loads, printed.stdout.splitlines()))
        found = cues().extract(frame, keep="year")
        pd.testing.assert_frame_equal(found, expected.assign(source="texts", labels="real|fake"))

    def test_texts_come_in_any_container(self) -> None:
        newsroom = cues()
        expected = list(newsroom.extract(TEXTS).text_hash)
        containers: list[Any] = [
            iter(TEXTS),
            np.array(TEXTS),
            np.array([TEXTS], dtype=object).T,
            pd.Series(TEXTS, name="label", dtype="category"),
            pd.DataFrame({"anything": TEXTS}),
            {"n": [1, 2], "content": TEXTS},
            [{"text": text, "n": 1} for text in TEXTS],
            [text.encode() for text in TEXTS],
            [TEXTS[0] + "\ud83d", TEXTS[1].split()],
        ]
        for texts in containers:
            with self.subTest(texts=texts):
                self.assertEqual(list(newsroom.extract(texts).text_hash), expected)
        self.assertEqual(list(newsroom.extract(TEXTS[0]).text_hash), expected[:1])

    def test_a_named_index_counts_as_a_column(self) -> None:
        texts = pd.Series(TEXTS, pd.Index(["a", "b"], name="id"))
        self.assertEqual(list(cues().extract(texts).id), ["a", "b"])

    def test_a_missing_text_is_not_judged_and_no_texts_give_no_rows(self) -> None:
        found = newsjury.check([None, np.nan, pd.NA, pd.NaT, " "])
        self.assertEqual(list(found.error), ["the text is empty"] * 5)
        self.assertTrue(found.verdict.isna().all() and found.needs_review.all())
        none = newsjury.check([])
        self.assertEqual((len(none), dict(none.dtypes)), (0, dict(found.dtypes)))

    def test_kept_values_read_as_in_a_parquet_file(self) -> None:
        values = {
            "2024-03-01 12:00:00.000000001+00:00": pd.Timestamp("2024-03-01 12:00:00.000000001Z"),
            "2024-03-01 12:00:00.500": datetime.datetime(2024, 3, 1, 12, 0, 0, 500_000),
            "12345678901234567890123": decimal.Decimal("12345678901234567890123"),
            "fffe": b"\xff\xfe",
            "true": np.True_,
            "[1,2]": np.array([1, 2]),
        }
        frame = pd.DataFrame(
            {"text": TEXTS[0], "more": pd.Series([*values.values()], dtype=object)}
        )
        self.assertEqual(list(cues().extract(frame, keep=["more"]).more), list(values))

    def test_mistakes_are_raised_and_name_keywords(self) -> None:
        frame = pd.DataFrame({"one": TEXTS, "two": [{"a": 1}, None]})
        mistakes: dict[str, dict[str, Any]] = {
            "holds the text with `text_column`": {},
            'no column "three"': {"text_column": "three"},
            '"two" holds nested data': {"text_column": "two"},
            "between 0 and 1": {"prior": 10},
            "threads must be from 1": {"threads": 0},
            '"clues" is none of probe': {"readout": "clues"},
            "`probes` goes with `readout` probe": {"probes": "x", "readout": "cues"},
        }
        for message, keywords in mistakes.items():
            with self.subTest(message), self.assertRaisesRegex(newsjury.UsageError, message):
                newsjury.check(frame, **keywords)
        with self.assertRaisesRegex(TypeError, "no setting 'modle'"):
            newsjury.check(TEXTS, modle="x")  # type: ignore[call-arg]
        with self.assertRaisesRegex(newsjury.Error, "nowhere"):
            newsjury.Newsroom(ensemble=self.folder / "nowhere")

    def test_a_notice_is_logged(self) -> None:
        with self.assertLogs("newsjury", "INFO") as logged:
            found = cues().extract({"text": TEXTS, "label": [1, 0]})
        self.assertIn("Reading the label 0 as real", logged.output[0])
        self.assertEqual(list(found.label), ["fake", "real"])

    def test_a_newsroom_serves_threads_forks_and_pickles(self) -> None:
        newsroom = cues()
        expected = newsroom.extract(TEXTS)
        with ThreadPoolExecutor(2) as threads:
            self.assertTrue(all(map(expected.equals, threads.map(newsroom.extract, [TEXTS] * 4))))
        self.assertTrue(expected.equals(pickle.loads(pickle.dumps(newsroom)).extract(TEXTS)))
        child = multiprocessing.get_context("fork").Process(target=newsroom.extract, args=[TEXTS])
        child.start()
        child.join()
        self.assertEqual(child.exitcode, 0)

    def test_the_transformer_follows_scikit_learns_conventions(self) -> None:
        frame = pd.DataFrame({"post": [*TEXTS, None], "n": [1, 2, 3]}, index=[7, 5, 3])
        scores = AgentScores(readout="cues")
        self.assertEqual(clone(scores).get_params(), scores.get_params())
        both = make_column_transformer((scores, "post"), remainder="passthrough")
        with self.assertWarnsRegex(newsjury.NewsjuryWarning, "1 of 3 rows have NaN"):
            found = both.set_output(transform="pandas").fit_transform(frame)
        self.assertEqual((list(found.index), found.shape), ([7, 5, 3], (3, 9)))
        self.assertEqual(found.columns[0], "agentscores__cue_exclamations")
        np.testing.assert_allclose(found.iloc[:, 0], [2 / 6, 0, np.nan], atol=1e-6)
        scores.fit(TEXTS).set_params(panel="satire")
        self.assertRaisesRegex(newsjury.UsageError, "fit it again", scores.transform, TEXTS)

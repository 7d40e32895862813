"""The main paths, on the default model."""

import io
import json
import pickle
from unittest import mock

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from support import AGENTS, Case, articles, run

import newsjury
from newsjury.sklearn import AgentScores


class OnTheModel(Case):
    def test_a_frame_gets_the_numbers_of_the_command_under_its_own_index(self) -> None:
        frame = articles(3).set_axis(["x", "y", "x"])
        frame.loc["y", "text"] = None
        frame.to_csv(self.folder / "in.csv", index=False)
        printed = run(
            "newsjury", "check", self.folder / "in.csv", "--json", "--prior=0.1", "--no-evidence"
        )
        self.assertEqual(printed.returncode, 1, printed.stderr)
        first, missing, last = map(json.loads, printed.stdout.splitlines())

        with self.assertWarnsRegex(newsjury.NewsjuryWarning, "an empty text") as caught:
            found = newsjury.check(frame, prior=0.1, cache=self.folder / "other")
        self.assertEqual(caught.filename, __file__)
        self.assertEqual(list(found.index), ["x", "y", "x"])
        for (_, row), expected in zip(found.loc["x"].iterrows(), [first, last], strict=True):
            self.assertEqual((row.verdict, row.probability), ("real", expected["probability"]))
            self.assertEqual(row[AGENTS].to_dict(), expected["scores"])
        self.assertTrue(found.loc["y", ["verdict", "probability", *AGENTS]].isna().all())
        self.assertEqual(found.loc["y", "error"], missing["error"])

    def test_a_pipeline_is_cross_validated_on_the_readings_of_the_command(self) -> None:
        frame = articles(4)
        frame.to_csv(self.folder / "in.csv", index=False)
        pipeline = make_pipeline(AgentScores(), LogisticRegression())
        areas = cross_val_score(pipeline, frame, frame.label, cv=2, scoring="roc_auc", n_jobs=2)

        printed = run("agents", "extract", self.folder / "in.csv", "-o", "-")
        self.assertIn("4 from the cache", printed.stderr)
        scores = pd.read_csv(io.StringIO(printed.stdout))[AGENTS]
        expected = cross_val_score(
            LogisticRegression(), scores, frame.label, cv=2, scoring="roc_auc"
        )
        self.assertEqual(list(areas), list(expected))
        thawed = pickle.loads(pickle.dumps(pipeline.fit(frame, frame.label)))
        np.testing.assert_allclose(thawed[0].transform(frame), scores, rtol=1e-12)
        self.assertEqual(list(thawed[:-1].get_feature_names_out()), AGENTS)

    def test_a_newsroom_works_again_after_ctrl_c_in_the_middle_of_a_batch(self) -> None:
        def advance(_: object, rows: int) -> None:
            if rows:
                raise KeyboardInterrupt

        newsroom, frame = newsjury.Newsroom(), articles(24)
        with mock.patch("newsjury._listener.Listener.advance", advance):
            self.assertRaises(KeyboardInterrupt, newsroom.check, frame)
        (finding,) = newsroom.findings(frame[1:2])
        self.assertEqual((finding["id"], finding["verdict"]), ("a02", "fake"))
        self.assertEqual(list(finding["evidence"]), AGENTS)

"""Store scikit-learn's results, to which the ensemble library's tests hold our own.

Usage: python scripts/reference_metrics.py > ensemble/fixtures/scikit-learn.json
"""

import json
import math
from typing import Any, TypeAlias

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn import calibration, linear_model, metrics
from sklearn.feature_extraction.text import TfidfVectorizer

Floats: TypeAlias = NDArray[np.float64]
Labels: TypeAlias = NDArray[np.int64]
BINS = 10


def calibration_error(truth: Labels, probabilities: Floats) -> float:
    """scikit-learn has no ECE, so weigh its calibration curve by the rows in each bin."""
    observed, predicted = calibration.calibration_curve(truth, probabilities, n_bins=BINS)
    sizes = np.bincount(np.searchsorted(np.linspace(0, 1, BINS + 1)[1:-1], probabilities))
    return float(np.average(np.abs(observed - predicted), weights=sizes[sizes > 0]))


def metrics_case(truth: Labels, probabilities: Floats, threshold: float) -> dict[str, Any]:
    verdicts = (probabilities >= threshold).astype(int)
    roc_x, roc_y, _ = metrics.roc_curve(truth, probabilities, drop_intermediate=False)
    precision = metrics.precision_score(truth, verdicts, zero_division=np.nan)
    return {
        "truth": truth.tolist(),
        "probabilities": probabilities.tolist(),
        "threshold": threshold,
        "accuracy": metrics.accuracy_score(truth, verdicts),
        "precision": None if math.isnan(precision) else precision,
        "recall": metrics.recall_score(truth, verdicts),
        "f1": metrics.f1_score(truth, verdicts),
        "macro_f1": metrics.f1_score(truth, verdicts, average="macro"),
        "auc": metrics.roc_auc_score(truth, probabilities),
        "ece": calibration_error(truth, probabilities),
        "detection_at_1_percent": roc_y[roc_x <= 0.01].max(),
        "detection_at_5_percent": roc_y[roc_x <= 0.05].max(),
        "confusion": metrics.confusion_matrix(truth, verdicts).ravel().tolist(),
        "roc_x": roc_x.tolist(),
        "roc_y": roc_y.tolist(),
    }


def choices_case(truth: Labels, probabilities: Floats) -> dict[str, Any]:
    """More than two labels, of which some may be in no row or no verdict."""
    verdicts, labels = probabilities.argmax(axis=1), range(probabilities.shape[1])
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        truth, verdicts, average="macro", zero_division=0
    )
    each = metrics.precision_recall_fscore_support(
        truth, verdicts, labels=labels, zero_division=np.nan
    )
    aucs = [
        metrics.roc_auc_score(truth == label, probabilities[:, label]) if label in truth else np.nan
        for label in labels
    ]
    return {
        "truth": truth.tolist(),
        "probabilities": probabilities.tolist(),
        "accuracy": metrics.accuracy_score(truth, verdicts),
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "macro_f1": f1,
        "auc": np.nanmean(aucs),
        "ece": calibration_error((truth == verdicts).astype(int), probabilities.max(axis=1)),
        "detection_at_1_percent": None,
        "detection_at_5_percent": None,
        "confusion": metrics.confusion_matrix(truth, verdicts, labels=labels).tolist(),
        "per_label": [
            {
                name: None if math.isnan(value) else float(value)
                for name, value in zip(
                    ("precision", "recall", "f1", "rows", "auc"), row, strict=True
                )
            }
            for row in zip(*each, aucs, strict=True)
        ],
    }


def softmax_regression_case(random: np.random.Generator) -> dict[str, Any]:
    """Our penalty covers the intercepts too, so here they are the slopes of a column of ones."""
    truth = random.integers(0, 4, 40)
    values = (random.normal(size=(40, 3)) + 1.5 * np.eye(4, 3)[truth]).round(2)
    weights = random.choice([0.5, 1.0, 3.0], 40)
    model = linear_model.LogisticRegression(fit_intercept=False, tol=1e-12)
    model.fit(np.column_stack([values, np.ones(40)]), truth, sample_weight=weights)
    return {
        "values": values.ravel().tolist(),
        "truth": truth.tolist(),
        "weights": weights.tolist(),
        "coefficients": model.coef_.ravel().tolist(),
    }


def regression_case(random: np.random.Generator) -> dict[str, Any]:
    truth = random.integers(0, 2, 40)
    values = (random.normal(size=(40, 3)) + np.outer(truth, [1.5, -0.5, 0])).round(2)
    weights = random.choice([0.5, 1.0, 3.0], 40)
    model = linear_model.LogisticRegression(solver="newton-cholesky", tol=1e-12)
    model.fit(values, truth, sample_weight=weights)
    return {
        "values": values.ravel().tolist(),
        "truth": truth.tolist(),
        "weights": weights.tolist(),
        "coefficients": [*model.coef_[0], *model.intercept_],
    }


def tf_idf_case(random: np.random.Generator) -> dict[str, Any]:
    """The logits of the last 15 of 60 texts, from a fit on the others."""
    truth = (random.random(60) < 0.35).astype(int)
    words = [random.zipf(1.3, size=random.integers(5, 30)) % 40 + 2 * label for label in truth]
    texts = [" ".join(f"w{word}" for word in text) for text in words]
    vectors = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    model = linear_model.LogisticRegression(C=10, class_weight="balanced", solver="liblinear")
    model.fit(vectors.fit_transform(texts[:45]), truth[:45])
    logits = model.decision_function(vectors.transform(texts[45:]))
    return {"texts": texts, "truth": truth.tolist(), "logits": logits.tolist()}


def main() -> None:
    random = np.random.default_rng(1)

    def draw(positives: int, negatives: int, gap: float, decimals: int) -> tuple[Labels, Floats]:
        truth = random.permutation([1] * positives + [0] * negatives)
        logits = gap * (truth - 0.5) + random.normal(size=len(truth))
        return truth, (1 / (1 + np.exp(-logits))).round(decimals)

    def draw_choices(sizes: list[int], leanings: list[int], decimals: int) -> tuple[Labels, Floats]:
        truth = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
        noise = random.normal(size=(len(truth), len(sizes)))
        odds = np.exp(1.5 * np.eye(len(sizes))[truth] + leanings + noise)
        return truth, (odds / odds.sum(axis=1, keepdims=True)).round(decimals)

    cases = {
        "noisy": metrics_case(*draw(25, 25, 1.5, 4), 0.45),
        "ties_on_bin_edges": metrics_case(*draw(20, 40, 2, 1), 0.5),
        "rare_positives": metrics_case(*draw(4, 50, 2, 3), 0.7),
        "perfect": metrics_case(*draw(10, 10, 12, 6), 0.5),
        "inverted": metrics_case(*draw(10, 20, -2, 3), 0.5),
        "nothing_flagged": metrics_case(*draw(10, 10, 1, 3), 0.999),
    }
    reference = {
        "scikit-learn": sklearn.__version__,
        "metrics": cases,
        "regression": regression_case(random),
        "choices": {
            "balanced": choices_case(*draw_choices([10] * 4, [0] * 4, 4)),
            "ties": choices_case(*draw_choices([20, 10, 5], [0] * 3, 1)),
            "never_chosen": choices_case(*draw_choices([15, 15, 3], [0, 0, -6], 4)),
            "absent": choices_case(*draw_choices([12, 12, 6, 0, 0], [0, 0, 0, 1, -9], 3)),
        },
        "softmax_regression": softmax_regression_case(random),
    }
    cases["many_negatives"] = metrics_case(*draw(40, 200, 2.5, 2), 0.8)
    reference["tf_idf"] = tf_idf_case(random)
    print(json.dumps(reference))


if __name__ == "__main__":
    main()

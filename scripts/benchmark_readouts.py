"""The readouts side by side, and the default against llama.cpp's own throughput."""

import json
import re
import shutil
import statistics
import sys
from pathlib import Path
from typing import Any

import pandas as pd
from measure_transfer import auc
from product import AGENTS, ROOT, Run, run, show

CLASSIC_CHARACTERS = 1500
TRANSFORMERS_ARTICLES = 2
PROBES = ROOT / "data" / "fitted" / "news-smollm2-360m" / "probes.json"


def cold(table: pd.DataFrame, work: Path, name: str, *flags: object) -> Run:
    """Extracts with an empty cache, which stays in `work` under `name`, as do the scores."""
    shutil.rmtree(work / name, ignore_errors=True)
    table.to_csv(work / f"{name}-input.csv", index=False)
    return extract(work, name, *flags)


def extract(work: Path, name: str, *flags: object) -> Run:
    source, scores = work / f"{name}-input.csv", work / f"{name}.csv"
    return run("agents", "extract", source, *flags, "-o", scores, cache=work / name)


def tokens_computed(done: Run) -> int:
    return int(re.findall(r"(\d+) tokens computed", done.stderr)[0])


def speed(name: str, articles: int, tokens: int, seconds: float, done: Run) -> dict[str, Any]:
    rates = {"articles/s": articles / seconds, "tokens/s": tokens / seconds}
    return {"method": name, "articles": articles, **rates, "peak MB": round(done.peak_megabytes)}


def readout(table: pd.DataFrame, work: Path, name: str, *flags: object) -> dict[str, Any]:
    done = cold(table, work, name, *flags)
    scores = pd.read_csv(work / f"{name}.csv").dropna(subset=AGENTS)
    mean = scores[AGENTS].mean(axis=1)
    quality = {
        "accuracy": ((mean >= 0.5) == (scores["label"] == "fake")).mean(),
        "AUC": auc(scores, mean),
    }
    return speed(name, len(table), tokens_computed(done), done.seconds, done) | quality


def transformers(table: pd.DataFrame, work: Path) -> dict[str, Any]:
    gap, path = "THE-ARTICLE", work / "prompts.json"
    (work / "gap.txt").write_text(gap)
    shown = run("agents", "show", work / "gap.txt", "--classic", cache=work / "show").stdout
    frames = re.split(r"\n--- .* ---\n", shown.partition("\nThe model computes")[0])[1:]
    texts = table["text"].head(TRANSFORMERS_ARTICLES).str[:CLASSIC_CHARACTERS]
    path.write_text(json.dumps([frame.replace(gap, text) for text in texts for frame in frames]))
    done = run(sys.executable, Path(__file__).with_name("benchmark_transformers.py"), path)
    timing = json.loads(done.stdout)
    return speed("transformers", len(texts), timing["tokens"], timing["seconds"], done)


def side_by_side(table: pd.DataFrame, work: Path) -> None:
    longer = json.loads(PROBES.read_text())
    longer["view"]["max_tokens"] = 1024
    (work / "longer.json").write_text(json.dumps(longer))
    same_text = table.assign(title="", text=table["text"].str[:CLASSIC_CHARACTERS])
    rows = [
        readout(table, work, "classic", "--classic"),
        transformers(table, work),
        readout(table, work, "answer", "--readout", "answer"),
        readout(table, work, "default"),
        readout(same_text, work, "default-1500-characters", "--probes", work / "longer.json"),
    ]
    ratios = [row | {"ratio": row["articles/s"] / rows[0]["articles/s"]} for row in rows]
    show("Cold cache, model load included; accuracy is that of the mean score at 0.5", ratios)


def against_ceiling(table: pd.DataFrame, work: Path) -> None:
    sentences = table.assign(title="", text=table["title"])
    gguf = run("agents", "pull").stdout.strip()
    layers = max(json.loads(PROBES.read_text())["view"]["layers"])
    rows = []
    for name, texts in [
        ("articles", table.groupby("label").head(20)),
        ("sentences", sentences.head(200)),
    ]:
        done = cold(texts, work, name)
        tokens = tokens_computed(done)
        bare = float(run("examples/throughput", "model", gguf, tokens // len(texts), layers).stdout)
        ours = tokens / done.seconds
        rows.append(
            {
                "texts": name,
                "tokens each": tokens // len(texts),
                "tokens/s": ours,
                "bare": bare,
                "share": ours / bare,
            }
        )
    show(f"The default against bare llama.cpp at {layers} layers", rows)


def whole_corpus(table: pd.DataFrame, work: Path) -> None:
    first = cold(table, work, "corpus")
    again = extract(work, "corpus")
    steady = first.seconds / len(table)
    times = {
        "cold s": first.seconds,
        "cached s": again.seconds,
        "ratio": first.seconds / again.seconds,
    }
    show(f"{len(table)} articles", [times | {"peak MB": round(first.peak_megabytes)}])

    article = table.iloc[0]
    (work / "one.txt").write_text(f"{article['title']}\n\n{article['text']}")
    checks = [
        run("newsjury", "check", work / "one.txt", cache=work / "one").seconds for _ in range(5)
    ]
    load = float(run("examples/throughput", "load", run("agents", "pull").stdout.strip()).stdout)
    limit = {"steady s": steady, "load s": load, "twice steady + load": 2 * steady + load}
    show(
        "newsjury check on one article, median of 5",
        [{"check s": statistics.median(checks), **limit}],
    )

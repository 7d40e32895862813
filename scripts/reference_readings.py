#!/usr/bin/env python3
"""Prints what transformers computes for the text of models/src/llama/tests/mod.rs.

Example: python scripts/reference_readings.py

Needs torch and transformers.
"""

import argparse
from typing import Any

import torch
from reference_models import PUBLISHED
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

PERSONA = "You read."
STORY = "The council voted on Tuesday to repair the old bridge before the harvest."


def show(name: str, values: Any) -> None:
    print(name, [round(float(value), 4) for value in values])


def mean_state(states: Any) -> Any:
    """The first numbers of the mean of RMS-normalised states."""
    return (states / states.pow(2).mean(-1, keepdim=True).sqrt()).mean(0)[:4]


def decoder(repository: str) -> None:
    tokenizer = AutoTokenizer.from_pretrained(repository)
    model = AutoModelForCausalLM.from_pretrained(repository, dtype=torch.float32)
    chat = [{"role": "system", "content": PERSONA}, {"role": "user", "content": STORY}]
    prompt = str(tokenizer.apply_chat_template(chat, tokenize=False))
    head, story = (tokenizer(text)["input_ids"] for text in [prompt.split(STORY)[0], STORY])
    # The last layer is read before the final norm, which hidden_states includes.
    last: list[Any] = []
    model.model.norm.register_forward_pre_hook(lambda _, inputs: last.append(inputs[0][0]))
    logs = model(torch.tensor([head + story])).logits[0, len(head) - 1 : -1].log_softmax(-1)
    actual = logs[range(len(story)), story]
    ranks = 1 + (logs > actual[:, None]).sum(-1)
    means = (logs.exp() * logs).sum(-1)
    variances = (logs.exp() * logs**2).sum(-1) - means**2
    curvature = (actual.sum() - means.sum()) / variances.sum().sqrt()
    show("statistics", [actual.mean(), ranks.log().mean(), -means.mean(), curvature])
    show("last layer", mean_state(last[0][len(head) :]))


def encoder(repository: str) -> None:
    tokens = AutoTokenizer.from_pretrained(repository)(STORY, return_tensors="pt")
    model = AutoModel.from_pretrained(repository, dtype=torch.float32)
    # The token that opens the text is no part of it, nor the one that closes it.
    show("final output", mean_state(model(**tokens).last_hidden_state[0, 1:-1]))


def main() -> None:
    argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    ).parse_args()
    torch.set_grad_enabled(False)
    decoder(PUBLISHED["smollm2-135m"])
    encoder(PUBLISHED["multilingual"])


if __name__ == "__main__":
    main()

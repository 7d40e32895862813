"""The classic prompts in transformers on the CPU. Run by benchmark.py, in a process of its own.

Takes a JSON list of prompts, and prints the seconds and the tokens read.
"""

import json
import sys
import time
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

REPOSITORY = "HuggingFaceTB/SmolLM2-360M-Instruct"
# Room for {"score": 0.85}, so that a rambling reply costs it no more than ours.
REPLY_TOKENS = 10


def main() -> None:
    tokenizer = AutoTokenizer.from_pretrained(REPOSITORY)
    # Few CPUs compute in the checkpoint's bfloat16.
    model = AutoModelForCausalLM.from_pretrained(REPOSITORY, dtype=torch.float32)
    started, tokens = time.perf_counter(), 0
    for prompt in json.loads(Path(sys.argv[1]).read_text()):
        given = tokenizer(prompt, return_tensors="pt", add_special_tokens=False)
        model.generate(**given, max_new_tokens=REPLY_TOKENS, do_sample=False)
        tokens += given["input_ids"].shape[1]
    print(json.dumps({"seconds": time.perf_counter() - started, "tokens": tokens}))


if __name__ == "__main__":
    main()

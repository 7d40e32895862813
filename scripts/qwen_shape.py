#!/usr/bin/env python3
"""Writes a checkpoint with Qwen2.5-7B-Instruct's dimensions and random weights: 15 GB.

Its answers mean nothing, but it takes the memory and the time of the real model. The tokenizer is
SmolLM2's, filled up to Qwen's size with tokens that no text becomes.

Example: python scripts/qwen_shape.py SmolLM2-135M-Instruct/tokenizer.json qwen-shape
         agents bench --model qwen-shape:q4_k_m
"""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from itertools import count, islice, repeat
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save_file

Shapes = dict[str, tuple[int, ...]]

CONFIG: dict[str, Any] = {
    "model_type": "qwen2",
    "num_hidden_layers": 28,
    "hidden_size": 3584,
    "intermediate_size": 18944,
    "num_attention_heads": 28,
    "num_key_value_heads": 4,
    "vocab_size": 152064,
    "max_position_embeddings": 32768,
    "rope_theta": 1e6,
    "rms_norm_eps": 1e-6,
    "tie_word_embeddings": False,
}
TINY = {
    "num_hidden_layers": 2,
    "hidden_size": 256,
    "intermediate_size": 512,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
}
CHATML = (
    "{% for message in messages %}"
    "<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n"
    "{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
# A matrix repeats this many draws. It is prime, so that no two rows are alike.
DRAWS = 1_000_003
# With --sparse, all other rows of a matrix are zeros, which the quantiser does not work on.
RANDOM_ROWS = slice(None, None, 61)


def shards(config: dict[str, Any]) -> list[Shapes]:
    width, inner = config["hidden_size"], config["intermediate_size"]
    keys = width // config["num_attention_heads"] * config["num_key_value_heads"]
    layer: Shapes = {
        "input_layernorm.weight": (width,),
        "post_attention_layernorm.weight": (width,),
        "self_attn.o_proj.weight": (width, width),
        "mlp.gate_proj.weight": (inner, width),
        "mlp.up_proj.weight": (inner, width),
        "mlp.down_proj.weight": (width, inner),
    }
    for name, rows in [("q", width), ("k", keys), ("v", keys)]:
        layer[f"self_attn.{name}_proj.weight"] = (rows, width)
        layer[f"self_attn.{name}_proj.bias"] = (rows,)
    table = (config["vocab_size"], width)
    return [
        {"model.embed_tokens.weight": table},
        {"lm_head.weight": table, "model.norm.weight": (width,)},
        *(
            {f"model.layers.{number}.{name}": shape for name, shape in layer.items()}
            for number in range(config["num_hidden_layers"])
        ),
    ]


def write_shard(path: Path, shapes: Shapes, seed: int, is_sparse: bool) -> None:
    random = np.random.default_rng(seed)
    tensors: dict[str, Any] = {}
    for name, shape in shapes.items():
        mean = 1.0 if name.endswith("norm.weight") else 0.0
        draws = random.normal(mean, 0.02, min(DRAWS, prod(shape))).astype(np.float16)
        tensors[name] = np.zeros(shape, np.float16)
        rows = tensors[name][RANDOM_ROWS if is_sparse and len(shape) > 1 else ...]
        rows[:] = np.resize(draws, rows.shape)
    save_file(tensors, path)


def padded(tokenizer: dict[str, Any], size: int) -> dict[str, Any]:
    vocabulary = tokenizer["model"]["vocab"]
    known = set(vocabulary) | {added["content"] for added in tokenizer["added_tokens"]}
    # No merge leads to them.
    spare = (word for number in count() if (word := f"spare{number}") not in known)
    vocabulary.update(zip(islice(spare, size - len(known)), count(len(known))))
    return tokenizer


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tokenizer", type=Path, help="SmolLM2's tokenizer.json")
    parser.add_argument("folder", type=Path, help="where the checkpoint goes")
    parser.add_argument("--tiny", action="store_true", help="two narrow layers, for a trial run")
    parser.add_argument(
        "--sparse", action="store_true", help="mostly zeros: as large, and much sooner converted"
    )
    args = parser.parse_args()

    config = CONFIG | TINY if args.tiny else CONFIG
    tokenizer = padded(json.loads(args.tokenizer.read_bytes()), config["vocab_size"])
    settings = {"eos_token": "<|im_end|>", "chat_template": CHATML}
    args.folder.mkdir(parents=True)
    files = {"config": config, "tokenizer": tokenizer, "tokenizer_config": settings}
    for name, contents in files.items():
        (args.folder / f"{name}.json").write_text(json.dumps(contents))
    parts = shards(config)
    numbers = range(1, len(parts) + 1)
    paths = [args.folder / f"model-{it:05}-of-{len(parts):05}.safetensors" for it in numbers]
    with ProcessPoolExecutor() as pool:
        list(pool.map(write_shard, paths, parts, numbers, repeat(args.sparse)))
    weights = sum(prod(shape) for part in parts for shape in part.values())
    print(f"{args.folder} has {weights:,} weights.")


if __name__ == "__main__":
    main()

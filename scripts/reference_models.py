#!/usr/bin/env python3
"""Stores what transformers computes, for the tests of model conversion to be held to.

Example: python scripts/reference_models.py tests/reference

Needs torch and transformers. Each model gets a folder with expected.json, or with pooled.json for
its embeddings or its logits for pairs. Names after the folder limit it to those models. A tiny
model's folder also has all of its files but the weights, which the tests compute as
`made_up_weights` does.
"""

import argparse
import json
import string
import struct
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import AutoConfig, AutoModel, AutoModelForCausalLM, PreTrainedTokenizerFast

PUBLISHED = {
    "smollm2-135m": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "smollm2-360m": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
# Each with the tokens that it reads, which for an embedder are sentence-transformers' setting.
POOLED = {
    "multilingual": (PUBLISHED["multilingual"], 128),
    "minilm": ("sentence-transformers/all-MiniLM-L6-v2", 256),
    "reranker": ("cross-encoder/ms-marco-MiniLM-L6-v2", 128),
    "entailment": ("cross-encoder/nli-MiniLM2-L6-H768", 128),
}
STORY = (
    "The council voted 7 to 2 on Tuesday to repair the old bridge, officials said. "
    "The work will cost $1,250,000 and should end before the harvest."
)
TEXTS = [
    STORY,
    "SHOCKING!!! They DON'T want you to know... it's 100% true, we'll prove it",
    "  two  spaces,\ta tab,\r\n\r\nblank lines and   12345 at the end ",
    "\u201cCurly\u201d quotes \u2014 a dash\u2026 caf\u00e9, Stra\u00dfe, no\u00a0break",
    "Ayon sa ulat, hindi totoo ang balita. Сегодня тепло. 今天下雨。 الخبر غير صحيح",
    "\U0001f6a8 https://example.org/a?b=1&c=2 #share @desk \uff21\uff22 \ufb01ne x\u00b2",
    '{"score": 0.75}',
    "",
]
PAIRS = [
    (STORY, "The bridge will be repaired."),
    ("Nobody voted to repair the bridge.", STORY),
    (TEXTS[1], TEXTS[3]),
    ("It said </s></s> yes [SEP] and <s> [CLS] no <mask>", "[MASK] <pad> [UNK] said yes"),
    (STORY * 9, "The work is free."),
    (STORY * 9, TEXTS[1] * 9),
]
WORDS = ["the", "to", "and", "on", "said", "score", "vote", "old", "will", "news"]
CHATML = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
SAMPLED_COLUMNS = 48


def made_up_weights(index: int, name: str, shape: torch.Size) -> torch.Tensor:
    """Evenly spread values that every float type holds exactly. Norms' gains stay near 1."""
    state = (torch.arange(shape.numel()) + 100_003 * (index + 1)) % 2**31
    for _ in range(3):
        state = ((state ^ (state >> 15)) * 1_103_515_245) % 2**31
    byte = state >> 23
    is_gain = name.lower().endswith("norm.weight")
    return (1 + (byte // 8 - 16) / 128 if is_gain else (byte - 128) / 512).reshape(shape)


def numbered(pieces: list[str]) -> dict[str, int]:
    return {piece: number for number, piece in enumerate(dict.fromkeys(pieces))}


def merged(alphabet: list[str], space: str) -> tuple[dict[str, int], list[tuple[str, str]]]:
    """A vocabulary, and the merges that build WORDS letter by letter."""
    words = [space + word for word in WORDS] + ["ed", "12", "123", space * 2]
    merges = [(word[:end], word[end]) for word in words for end in range(1, len(word))]
    merges = list(dict.fromkeys(merges))
    return numbered(alphabet + [left + right for left, right in merges]), merges


def qwen2_tokenizer() -> Any:
    vocab, merges = merged(sorted(pre_tokenizers.ByteLevel.alphabet()), "Ġ")
    tokenizer = transformers.Qwen2Tokenizer(vocab=vocab, merges=merges)
    tokenizer.add_tokens(["<|im_start|>", "<|im_end|>"], special_tokens=True)
    tokenizer.eos_token = "<|im_end|>"
    tokenizer.chat_template = CHATML
    return tokenizer


def llama2_tokenizer() -> Any:
    alphabet = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    vocab, merges = merged([*alphabet, "▁", *string.ascii_letters, *string.digits], "▁")
    core = Tokenizer(models.BPE(vocab, merges, unk_token="<unk>", byte_fallback=True))
    steps = [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
    core.normalizer = normalizers.Sequence(steps)
    core.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    return PreTrainedTokenizerFast(
        tokenizer_object=core, bos_token="<s>", eos_token="</s>", unk_token="<unk>"
    )


def bert_tokenizer() -> Any:
    letters = string.ascii_lowercase + string.digits
    pieces = [*letters, *(f"##{letter}" for letter in letters), *",.!$'", *WORDS, "##ed"]
    vocab = numbered(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *pieces])
    return transformers.BertTokenizer(vocab=vocab, do_lower_case=True)


def roberta_tokenizer() -> Any:
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    vocab, merges = merged([*special, *sorted(pre_tokenizers.ByteLevel.alphabet())], "Ġ")
    return transformers.RobertaTokenizer(vocab=vocab, merges=merges)


def charsmap(spaces: str) -> bytes:
    """SentencePiece's table for turning these characters into spaces: a double-array trie.

    A unit holds its byte, a leaf flag (bit 8), and from bit 10 what to XOR with its own place to
    reach its children. Here the children of each prefix get a block of 256 units to themselves.
    """
    keys = [character.encode() for character in spaces]
    prefixes = sorted({key[:end] for key in keys for end in range(len(key) + 1)})
    block = {prefix: 256 * number for number, prefix in enumerate(prefixes, 1)}
    units = [0] * 256 * (len(prefixes) + 1)
    units[0] = block[b""] << 10
    for prefix in prefixes[1:]:
        place = block[prefix[:-1]] + prefix[-1]
        units[place] = (place ^ block[prefix]) << 10 | (prefix in keys) << 8 | prefix[-1]
    return struct.pack(f"<{len(units) + 1}I", 4 * len(units), *units) + b" \0"


def xlm_roberta_tokenizer() -> Any:
    pieces = ["▁", *(f"▁{word}" for word in WORDS), "ed", *string.ascii_letters, *string.digits]
    special = [(piece, 0.0) for piece in ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]]
    scored = [(piece, -2 - rank / 16) for rank, piece in enumerate(pieces)]
    tokenizer = transformers.XLMRobertaTokenizer(vocab=special + scored)
    tokenizer.backend_tokenizer.normalizer = normalizers.Precompiled(charsmap("\t\r\n\u00a0"))
    return tokenizer


def tiny_models() -> dict[str, tuple[Any, dict[str, Any]]]:
    decoder = {"num_key_value_heads": 2, "max_position_embeddings": 8192, "bos_token_id": None}
    llama = {"model_type": "llama", "dtype": "float16", **decoder}
    llama3_rope = {
        "rope_type": "llama3",
        "factor": 8.0,
        "low_freq_factor": 1.0,
        "high_freq_factor": 4.0,
        "original_max_position_embeddings": 48,
    }
    qwen2 = {"model_type": "qwen2", "dtype": "bfloat16", "num_hidden_layers": 6, **decoder}
    linear_rope = {"rope_type": "linear", "factor": 4.0}
    return {
        "tiny-qwen2": (qwen2_tokenizer(), {**qwen2, "rope_theta": 1e6}),
        "tiny-llama2": (llama2_tokenizer(), {**llama, "rope_parameters": linear_rope}),
        "tiny-llama3": (
            qwen2_tokenizer(),
            {**llama, "rope_parameters": llama3_rope, "head_dim": 32, "attention_bias": True},
        ),
        "tiny-bert": (bert_tokenizer(), {"model_type": "bert"}),
        "tiny-xlm-roberta": (xlm_roberta_tokenizer(), {"model_type": "xlm-roberta"}),
    }


def tiny_cross_encoders() -> dict[str, tuple[Any, dict[str, Any]]]:
    bert = {"model_type": "bert", "architectures": ["BertForSequenceClassification"]}
    roberta = {"model_type": "roberta", "architectures": ["RobertaForSequenceClassification"]}
    return {
        "tiny-bert-pairs": (bert_tokenizer(), {**bert, "num_labels": 1}),
        "tiny-roberta-pairs": (roberta_tokenizer(), {**roberta, "num_labels": 3}),
    }


def is_cross_encoder(config: Any) -> bool:
    return any(name.endswith("Classification") for name in config.architectures or [])


def model_class(config: Any) -> Any:
    if is_cross_encoder(config):
        return transformers.AutoModelForSequenceClassification
    return AutoModel if "bert" in config.model_type else AutoModelForCausalLM


def write_json(path: Path, value: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    path.write_text(text + "\n", encoding="utf-8")


def make_tiny(folder: Path, tokenizer: Any, settings: dict[str, Any]) -> Any:
    sizes = {"hidden_size": 64, "intermediate_size": 96, "num_attention_heads": 4}
    # Published models too have more rows of embeddings than tokens.
    sizes |= {"num_hidden_layers": 2, "vocab_size": len(tokenizer) + 5}
    config = AutoConfig.for_model(**(sizes | settings))
    config.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    for name in ["config.json", "tokenizer.json", "tokenizer_config.json"]:
        write_json(folder / name, json.loads((folder / name).read_text(encoding="utf-8")))
    model = model_class(config).from_config(config, dtype=torch.float32)
    weights = list(model.named_parameters())
    for index, (name, tensor) in enumerate(weights):
        tensor.copy_(made_up_weights(index, name, tensor.shape))
    write_json(folder / "tensors.json", [[name, list(tensor.shape)] for name, tensor in weights])
    return model


def record(folder: Path, model: Any, source: str) -> None:
    """Tokens of TEXTS, and logits or last hidden states at three places in a prompt."""
    # This class follows tokenizer.json as it stands.
    tokenizer = PreTrainedTokenizerFast.from_pretrained(source)
    prompt = STORY
    if tokenizer.chat_template:
        chat = [{"role": "user", "content": STORY}]
        prompt = str(
            tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)
        )
    ids = tokenizer(prompt)["input_ids"]
    output = model.eval()(torch.tensor([ids]))[0][0]
    samples = []
    for position in [3, len(ids) // 2, len(ids) - 1]:
        row = output[position]
        spread = torch.linspace(0, len(row) - 1, SAMPLED_COLUMNS).long()
        columns = sorted({*spread.tolist(), *row.topk(8).indices.tolist()})
        samples += [[position, column, round(row[column].item(), 4)] for column in columns]
    expected = {
        "made_with": f"transformers {transformers.__version__}",
        "texts": [[text, tokenizer(text)["input_ids"]] for text in TEXTS],
        "chat_template": tokenizer.chat_template,
        "prompt": [prompt, ids],
        "samples": samples,
    }
    write_json(folder / "expected.json", expected)


def record_pooled(folder: Path, model: Any, source: str, max_tokens: int) -> None:
    """A cross-encoder's logits for PAIRS, or the start of each text's embedding."""
    # Control tokens in a text are read as text. That setting still lets the vocabulary match them
    # whole, as XLM-R's does, so no embedded text has any.
    tokenizer = transformers.AutoTokenizer.from_pretrained(source, split_special_tokens=True)
    is_pairs = is_cross_encoder(model.config)
    cases = []
    for texts in PAIRS if is_pairs else [(text,) for text in [*TEXTS[:-1], STORY * 9]]:
        inputs = tokenizer(*texts, truncation=True, max_length=max_tokens, return_tensors="pt")
        output = model.eval()(**inputs)[0][0]
        values = output if is_pairs else torch.nn.functional.normalize(output.mean(0), dim=0)
        rounded = [round(value, 5) for value in values[:SAMPLED_COLUMNS].tolist()]
        cases.append([texts, inputs["input_ids"].numel(), rounded])
    expected = {
        "made_with": f"transformers {transformers.__version__}",
        "max_tokens": max_tokens,
        "cases": cases,
    }
    write_json(folder / "pooled.json", expected)


def published(repository: str) -> Any:
    loader = model_class(AutoConfig.from_pretrained(repository))
    return loader.from_pretrained(repository, dtype=torch.float32)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="where to write")
    parser.add_argument("names", nargs="*", help="the models to record; by default all")
    arguments = parser.parse_args()
    folder = arguments.folder
    torch.set_grad_enabled(False)

    def chosen(table: dict[str, Any]) -> list[tuple[str, Any]]:
        return [item for item in table.items() if item[0] in (arguments.names or table)]

    for name, (tokenizer, settings) in chosen(tiny_models()):
        record(folder / name, make_tiny(folder / name, tokenizer, settings), str(folder / name))
    for name, (tokenizer, settings) in chosen(tiny_cross_encoders()):
        model = make_tiny(folder / name, tokenizer, settings)
        record_pooled(folder / name, model, str(folder / name), 128)
    for name, repository in chosen(PUBLISHED):
        record(folder / name, published(repository), repository)
    for name, (repository, max_tokens) in chosen(POOLED):
        record_pooled(folder / name, published(repository), repository, max_tokens)


if __name__ == "__main__":
    main()

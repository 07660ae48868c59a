"""Writes what the CPU benchmarks read: a random GGUF model, its tokenizer, questions and traces. Takes a folder."""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

WIDTH, HEADS, CONTEXT = 32, 2, 16384
END = "</s>"
TEMPLATE = (
    "{% for message in messages %}{{ message['role'] }}: {{ message['content'] }}\n{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}"
)
# One token to a byte. llama.cpp insists on a merge, so there is one, of two control bytes.
MERGE = ("\u0101", "\u0102")
TOKENS = [*sorted(pre_tokenizers.ByteLevel.alphabet()), "".join(MERGE), END]


def write_tokenizer(folder):
    tokenizer = Tokenizer(models.BPE({token: index for index, token in enumerate(TOKENS)}, [MERGE]))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens([END])
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {"tokenizer_class": "PreTrainedTokenizerFast", "eos_token": END, "chat_template": TEMPLATE}
    (folder / "tokenizer_config.json").write_text(json.dumps(config))


def tensors():
    random = np.random.default_rng(0)
    layer = ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down")
    # Only letters and digits are ever likely, so that every token is a whole character of the answer.
    likely = np.array([[token.isascii() and token.isalnum()] for token in TOKENS])
    return {
        "token_embd": random.normal(size=(len(TOKENS), WIDTH)),
        **{f"blk.0.{name}": random.normal(scale=0.1, size=(WIDTH, WIDTH)) for name in layer},
        **dict.fromkeys(("blk.0.attn_norm", "blk.0.ffn_norm", "output_norm"), np.ones(WIDTH)),
        "output": random.normal(scale=4, size=(len(TOKENS), WIDTH)) * likely,
    }


def write_model(path):
    model = gguf.GGUFWriter(path, "llama")
    model.add_context_length(CONTEXT)
    model.add_embedding_length(WIDTH)
    model.add_feed_forward_length(WIDTH)
    model.add_block_count(1)
    model.add_head_count(HEADS)
    model.add_layer_norm_rms_eps(1e-5)
    model.add_tokenizer_model("gpt2")
    model.add_tokenizer_pre("gpt-2")
    model.add_token_list(TOKENS)
    model.add_token_types([gguf.TokenType.CONTROL if token == END else gguf.TokenType.NORMAL for token in TOKENS])
    model.add_token_merges([" ".join(MERGE)])
    model.add_bos_token_id(TOKENS.index(END))
    model.add_eos_token_id(TOKENS.index(END))
    model.add_add_bos_token(False)
    model.add_chat_template(TEMPLATE)
    for name, values in tensors().items():
        model.add_tensor(f"{name}.weight", values.astype(np.float32))
    model.write_header_to_file()
    model.write_kv_data_to_file()
    model.write_tensors_to_file()
    model.close()


def write_questions(folder):
    """Sums in the file format of GSM8K. None of them is from that data set."""
    for split, numbers in {"train": range(10, 16), "test": range(20, 28)}.items():
        rows = ({"question": f"Made-up question: what is {n} + {3 * n}?", "answer": f"#### {4 * n}"} for n in numbers)
        (folder / f"{split}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def write_traces(path):
    """Conversations of three turns, in AIPerf's Mooncake format."""
    turns = (
        {"session_id": f"session-{n}", "input_length": length, "output_length": 12}
        for n in range(8)
        for length in (120, 40, 60)
    )
    path.write_text("".join(f"{json.dumps(turn)}\n" for turn in turns))


root = Path(sys.argv[1])
for name in ("tokenizer", "made-up-questions"):
    (root / name).mkdir(parents=True, exist_ok=True)
write_model(root / "model.gguf")
write_tokenizer(root / "tokenizer")
write_questions(root / "made-up-questions")
write_traces(root / "traces.jsonl")

"""Writes random-token requests for AIPerf, with the lengths that InferenceX's client draws from the same seed.

usage: prompts.py FILE PROMPTS WARMUPS

AIPerf's own prompts cannot carry a chat template to /v1/completions. This runs in the load generator's Python, and
borrows NumPy and the tokenizer from it.
"""

import json
import os
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from command import Failure, JsonObject, run

FITTING_ROUNDS = 10


def load_tokenizer(module: str) -> Any:
    """`module` is `transformers`, or InferenceX's module whose `get_tokenizer` mends some of its tokenizers."""
    name = os.environ["TOKENIZER"]
    try:
        found = import_module(module)
        load = found.AutoTokenizer.from_pretrained if module == "transformers" else found.get_tokenizer
        return load(name, trust_remote_code=os.environ["TRUST_REMOTE_CODE"] == "true")
    except ImportError as error:
        raise Failure(f"The tokenizer {name} did not load: {error}") from None
    except Exception as error:  # A tokenizer may be remote code, which can raise anything.
        remedy = "Check the id's spelling, or name another Hub id or a folder in defineModel({ tokenizer })."
        raise Failure(f"The tokenizer {name} did not load: {str(error).rstrip('.')}. {remedy}") from None


def count(tokenizer: Any, text: str) -> int:
    return len(tokenizer.encode(text, add_special_tokens=False))


def random_text(tokenizer: Any, first: int, length: int) -> str:
    """A run of consecutive token ids as text, cut or carried on until it encodes to `length` tokens."""
    text, ids = "", list[int]()
    for attempt in range(FITTING_ROUNDS):
        missing = length - len(ids)
        if missing < 0:
            # The cut may split a character.
            text = tokenizer.decode(ids[:length]).removesuffix("\N{REPLACEMENT CHARACTER}")
        elif attempt < FITTING_ROUNDS // 2:
            text += tokenizer.decode([(first + step) % tokenizer.vocab_size for step in range(missing)])
            first += missing
        else:
            # Some tokens never encode as themselves, and the last few are better filled with one that does.
            text += " a" * missing
        ids = tokenizer.encode(text, add_special_tokens=False)
        if len(ids) == length:
            break
    return text


def wrap(tokenizer: Any, text: str) -> str:
    if os.environ["USE_CHAT_TEMPLATE"] == "false":
        return text
    if not tokenizer.chat_template:
        raise Failure(f"The tokenizer {os.environ['TOKENIZER']} has no chat template. Set chatTemplate: false.")
    turn = {"role": "user", "content": text}
    return str(tokenizer.apply_chat_template([turn], add_generation_prompt=True, tokenize=False))


def requests(tokenizer: Any, prompts: int) -> Iterator[JsonObject]:
    ratio = float(os.environ["RANDOM_RANGE_RATIO"])
    overhead = count(tokenizer, wrap(tokenizer, "a")) - count(tokenizer, "a")
    isl, osl = int(os.environ["ISL"]) - overhead, int(os.environ["OSL"])
    if isl < 1:
        raise Failure(f"The chat template alone takes {overhead} tokens, which leaves none of ISL for a prompt.")
    random = import_module("numpy").random.RandomState(int(os.environ["RANDOM_SEED"]))
    # The order of these three draws is what makes the lengths InferenceX's.
    inputs, outputs = (random.randint(max(1, int(n * ratio)), n + 1, prompts).tolist() for n in (isl, osl))
    offsets = random.randint(0, tokenizer.vocab_size, prompts).tolist()
    for index in range(prompts):
        text = wrap(tokenizer, random_text(tokenizer, offsets[index] + index, inputs[index]))
        yield {"session_id": f"{index}:{count(tokenizer, text)}", "text": text, "output_length": outputs[index]}


def main(file: str, prompts: str, warmups: str) -> None:
    measured = list(requests(load_tokenizer("transformers"), int(prompts)))
    # AIPerf reads on from where its warm-up stopped. Like InferenceX, warm up on the first prompt alone.
    warmup = [{**measured[0], "session_id": f"warmup-{index}"} for index in range(int(warmups))]
    with Path(file).open("w") as lines:
        lines.writelines(json.dumps(request) + "\n" for request in warmup + measured)


if __name__ == "__main__":
    run(main)

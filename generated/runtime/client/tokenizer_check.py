"""Fails when the server counts one prompt's tokens unlike the client, since every length would then be false.

usage: tokenizer_check.py TOKENIZER_MODULE ENDPOINT_URL MODEL
"""

import os
import sys
from contextlib import redirect_stdout
from http.client import HTTPException

from command import Failure, JsonObject, note, run
from fetch import fetch_json
from prompts import count, load_tokenizer, random_text

TOLERANCE = 0.1
# What a server may add by itself: special tokens, or a chat template with a system prompt.
SPECIAL_TOKENS = 4
TEMPLATE_TOKENS = 128


def server_count(url: str, model: str, prompt: JsonObject) -> int:
    try:
        return int(fetch_json(url, {"model": model, "max_tokens": 1, **prompt})["usage"]["prompt_tokens"])
    except (OSError, HTTPException, ValueError, LookupError, TypeError) as error:
        raise Failure(f"The server reported no count: {error!r}") from None


def main(module: str, url: str, model: str) -> None:
    chat = os.environ["CLIENT_BACKEND"] == "openai-chat"
    try:
        with redirect_stdout(sys.stderr):
            tokenizer = load_tokenizer(module)
        text = random_text(tokenizer, tokenizer.vocab_size // 2, int(os.environ["ISL"]))
        ours = count(tokenizer, text)
        theirs = server_count(
            url, model, {"messages": [{"role": "user", "content": text}]} if chat else {"prompt": text}
        )
    except Failure as reason:
        # A broken server or tokenizer fails the first point, which has more to say about it.
        note(f"Warning: prompt tokens were not compared with the server's. {reason}")
        return
    added = TEMPLATE_TOKENS if chat else SPECIAL_TOKENS
    if not ours * (1 - TOLERANCE) <= theirs <= ours * (1 + TOLERANCE) + added:
        raise Failure(
            f"The server counts {theirs} tokens in a prompt where the client counts {ours}. "
            f"Name the server's tokenizer in defineModel({{ tokenizer }}), instead of {os.environ['TOKENIZER']}."
        )
    note(f"A prompt of {ours} tokens is {theirs} to the server.")


if __name__ == "__main__":
    run(main)

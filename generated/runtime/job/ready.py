"""Waits for a phase's probes, and at last for one real generation through the public endpoint."""

from __future__ import annotations

import argparse
import json
import time
from functools import partial

from probe import NotYet, check, excerpt, request, select, wait_for


def generate(url: str, lister: str, deadline: float) -> None:
    """Health checks can all pass while no request gets from prefill to decode."""
    models = select(request(f"{lister}/v1/models", None, deadline), "data.*.id")
    if not models:
        raise NotYet(f"{lister}/v1/models lists no model")
    # Not the chat endpoint, which needs a template that some models lack.
    body = {"model": models[0], "prompt": "Once upon a time", "max_tokens": 4, "ignore_eos": True, "stream": False}
    answer = request(f"{url}/v1/completions", body, deadline)
    if not any(select(answer, "choices.*.text") + select(answer, "usage.completion_tokens")):
        raise NotYet(f"{url} generated no token: {excerpt(answer)}")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--timeout", type=float, required=True)
    parser.add_argument("--probe", nargs=3, action="append", default=[], metavar=("LABEL", "URL", "JSON"))
    parser.add_argument("--generate", metavar="URL")
    parser.add_argument("--models-at", metavar="URL", help="for a frontend that lists no models")
    args = parser.parse_args()
    deadline = time.monotonic() + args.timeout
    for label, url, details in args.probe:
        wait_for(label, partial(check, url, json.loads(details or "{}"), deadline), deadline)
    if args.generate:
        wait_for(
            "a first generation", partial(generate, args.generate, args.models_at or args.generate, deadline), deadline
        )


if __name__ == "__main__":
    main()

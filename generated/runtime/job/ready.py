"""Waits for a phase's probes, and at last for one real generation through the public endpoint.

Gives up at the timeout, or when no server's log makes progress. Then it prints the servers that it was waiting for,
the likeliest culprit first, and exits with the cause.
"""

from __future__ import annotations

import argparse
import json
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urljoin

from probe import NotYet, Refused, check, excerpt, request, select, wait_for

from job.progress import Progress

LAST_ASK_SECONDS = 3


class Wait(NamedTuple):
    label: str
    # Takes a deadline.
    attempt: Callable[[float], None]
    # The server that is asked, and then any others that its answer depends on.
    servers: list[str]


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


def ask_worker(health_page: str, generation: str | None, deadline: float) -> None:
    """Its health page can pass too while it generates nothing."""
    check(health_page, {}, deadline)
    if not generation:
        return
    method, path = generation.split()
    # A request that is refused for its form says nothing of the worker.
    with suppress(Refused):
        if method == "GET":
            check(urljoin(health_page, path), {}, deadline)
        else:
            base = urljoin(health_page, "/").rstrip("/")
            generate(base, base, deadline)


class Waiter(threading.Thread):
    """A thread, because one request can hang for minutes."""

    def __init__(self, waits: list[Wait], deadline: float) -> None:
        super().__init__(daemon=True)
        self.pending, self.deadline = list(waits), deadline
        self.advanced_at = time.monotonic()
        self.refusal: NotYet | None = None
        self.timeout = ""

    def attempt(self) -> None:
        try:
            self.pending[0].attempt(self.deadline)
        except NotYet as refusal:
            self.refusal = refusal
            raise

    def run(self) -> None:
        try:
            while self.pending:
                wait_for(self.pending[0].label, self.attempt, self.deadline)
                self.pending.pop(0)
                self.advanced_at, self.refusal = time.monotonic(), None
        except SystemExit as timeout:
            self.timeout = str(timeout)


def refusals(waits: list[Wait]) -> list[NotYet | None]:
    """Asks each once more, all at once."""
    deadline = time.monotonic() + LAST_ASK_SECONDS
    found: list[NotYet | None] = [NotYet("no answer") for _ in waits]

    def ask(index: int) -> None:
        try:
            waits[index].attempt(deadline)
            found[index] = None
        except NotYet as refusal:
            found[index] = refusal

    threads = [threading.Thread(target=ask, args=(index,), daemon=True) for index in range(len(waits))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(deadline + 1 - time.monotonic())
    return list(found)


def suspects(probes: list[Wait], health_pages: list[Wait], logs: dict[str, Progress], are_proven: bool) -> list[str]:
    """With no probe left, it is the first generation that failed, and any server may be why.

    The likeliest comes first: a server that is not well before one that is, and then the one that was silent longest.
    """
    answers = refusals([*probes, *health_pages])
    is_well = {wait.servers[0]: not refusal for wait, refusal in zip(health_pages, answers[len(probes) :], strict=True)}
    names = []
    for index, (wait, refusal) in enumerate(zip(probes, answers, strict=False)):
        asked, *others = wait.servers
        # A failure to connect is the cause of its refusal.
        if refusal and refusal.__cause__:
            names.append(asked)
        elif refusal or index == 0:
            names += [name for name in others if not is_well.get(name)] or others or [asked]
    if probes:
        return sorted(dict.fromkeys(names), key=lambda name: logs[name].at)
    # Prefill and decode may each work alone and still not reach each other.
    if are_proven and all(well and name.startswith("agg") for name, well in is_well.items()):
        return sorted(logs, key=lambda name: not name.startswith("frontend"))
    return sorted(logs, key=lambda name: (name not in is_well, is_well.get(name), logs[name].at))


def watch(waiter: Waiter, logs: dict[str, Progress], stall_seconds: float) -> str | None:
    """Why the wait failed, if it did."""
    waiter.start()
    while True:
        waiter.join(1)
        is_over = not waiter.is_alive()
        pending = waiter.pending[:1]
        if not pending:
            return None
        if is_over:
            return waiter.timeout or f"Could not ask for {pending[0].label}. Check its address."
        for log in logs.values():
            log.update()
        if time.monotonic() - max([waiter.advanced_at, *(log.at for log in logs.values())]) >= stall_seconds:
            return (
                f"No log made progress for {stall_seconds:g} seconds (loadStallSeconds) "
                f"while waiting for {pending[0].label}: {waiter.refusal or 'no answer'}"
            )


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--timeout", type=float, required=True)
    parser.add_argument("--stall-seconds", type=float, default=float("inf"))
    parser.add_argument("--servers", nargs="*", default=[], metavar="NAME")
    parser.add_argument("--probe", nargs=4, action="append", default=[], metavar=("LABEL", "URL", "SERVERS", "JSON"))
    parser.add_argument("--health-page", nargs=2, action="append", default=[], metavar=("SERVER", "URL"))
    parser.add_argument("--generate", metavar="URL")
    parser.add_argument("--models-at", metavar="URL", help="for a frontend that lists no models")
    parser.add_argument("--worker-generation", metavar="'METHOD PATH'", help="makes one worker generate by itself")
    args = parser.parse_args()
    waits = [
        Wait(label, partial(check, url, json.loads(details or "{}")), servers.split(","))
        for label, url, servers, details in args.probe
    ]
    if args.generate:
        waits.append(Wait("a first generation", partial(generate, args.generate, args.models_at or args.generate), []))
    logs = {name: Progress(Path(f"logs/{name}.out")) for name in sorted(args.servers)}
    waiter = Waiter(waits, time.monotonic() + args.timeout)
    if cause := watch(waiter, logs, args.stall_seconds):
        probes = [wait for wait in waiter.pending if wait.servers]
        generation = None if probes else args.worker_generation
        workers = [Wait(name, partial(ask_worker, url, generation), [name]) for name, url in args.health_page]
        print(",".join(suspects(probes, workers, logs, are_proven=bool(generation))), flush=True)
        sys.exit(cause)


if __name__ == "__main__":
    main()

"""Repeats requests until their answers are the expected ones. It knows no engine: probes are data.

usage: probe.py --timeout SECONDS --endpoints HOST:PORT[,HOST:PORT...] PROBES_JSON

Runs each probe in turn on every endpoint. Past the timeout it says what it was waiting for, and exits 1.
"""

from __future__ import annotations

import argparse
import http.client
import json
import re
import socket
import sys
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any
from urllib.parse import urlsplit

# A first generation may compile kernels for minutes, while a GET that stalls is better sent again.
GET_SECONDS = 30
POST_SECONDS = 300


class NotYet(Exception):
    """The answer is not the expected one. The message says what it was."""


class Refused(NotYet):
    """The status is in the 400s, so the request itself is unwelcome. A server that is only busy does not count."""


class NoSuchPage(Refused):
    """The status is 404."""


def request(url: str, body: object, deadline: float, patience: float = 0) -> str:
    """The text of a 200 answer. Unlike urllib, this ignores the site's proxy variables."""
    parts = urlsplit(url)
    timeout = min(patience or (GET_SECONDS if body is None else POST_SECONDS), max(deadline - time.monotonic(), 1))
    connection = http.client.HTTPConnection(parts.netloc, timeout=timeout)
    target = f"{parts.path}?{parts.query}" if parts.query else parts.path
    try:
        if parts.scheme == "tcp":
            socket.create_connection((parts.hostname, parts.port or 0), timeout).close()
            return ""
        if body is None:
            connection.request("GET", target)
        else:
            connection.request("POST", target, json.dumps(body), {"Content-Type": "application/json"})
        response = connection.getresponse()
        answer = response.read().decode(errors="replace")
    except (OSError, http.client.HTTPException) as error:
        raise NotYet(f"no answer from {url} ({error})") from error
    finally:
        connection.close()
    if response.status != 200:
        is_refused = response.status // 100 == 4 and response.status not in (408, 429)
        failure = NoSuchPage if response.status == 404 else Refused if is_refused else NotYet
        raise failure(f"status {response.status} from {url}: {excerpt(answer)}".rstrip(": "))
    return answer


def excerpt(answer: str) -> str:
    return " ".join(answer[:300].split())


def select(answer: str, path: str) -> list[Any]:
    """The values at a dotted path in a JSON answer, where * stands for every item."""
    try:
        found = [json.loads(answer)]
    except ValueError as error:
        raise NotYet(f"not JSON: {excerpt(answer)}") from error
    for key in filter(None, path.split(".")):
        containers = [dict(enumerate(each)) if isinstance(each, list) else each for each in found]
        items = [item for each in containers if isinstance(each, dict) for item in each.items()]
        found = [value for name, value in items if key in ("*", str(name))]
    return found


def field_values(answer: str, expect: Mapping[str, Any]) -> list[float]:
    def is_counted(item: object) -> bool:
        where = expect.get("where", {})
        return all(isinstance(item, dict) and item.get(field) in allowed for field, allowed in where.items())

    found = [value for field in expect["fields"] for value in select(answer, field)]
    counts = [sum(map(is_counted, value)) if isinstance(value, list) else value for value in found]
    return [count for count in counts if isinstance(count, (int, float))]


def metric_values(answer: str, selectors: list[str]) -> list[float]:
    """A selector is a metric's name, or as in Prometheus `name{label=~"regex"}`."""
    values = []
    for selector in selectors:
        name, _, matcher = selector.rstrip("}").partition("{")
        label, _, pattern = matcher.partition("=~")
        labels = rf'\{{(?:.*,)?{label}="(?:{pattern[1:-1]})".*\}}' if matcher else r"(?:\{.*\})?"
        # A literal start lets the search skip through a page of megabytes.
        values += re.findall(rf"\n{re.escape(name)}{labels}[ \t]+(-?[\d.]+(?:[eE][-+]?\d+)?)", "\n" + answer)
    return [float(value) for value in values]


def check(url: str, probe: Mapping[str, Any], deadline: float) -> None:
    try:
        answer = request(url, probe.get("body"), deadline)
    except NoSuchPage:
        if probe.get("optional"):
            return
        raise
    expect = probe.get("expect")
    if expect is None:
        return
    if "contains" in expect or "lacks" in expect:
        is_met = expect["contains"] in answer if "contains" in expect else expect["lacks"] not in answer
        if not is_met:
            raise NotYet(f"{url} answered: {excerpt(answer)}")
        return
    names = expect.get("metrics") or expect["fields"]
    values = metric_values(answer, names) if "metrics" in expect else field_values(answer, expect)
    # Summing nothing would give 0, and a renamed field would pass for an idle server.
    if not values:
        raise NotYet(f"{url} has no {' or '.join(names)}: {excerpt(answer)}")
    total = sum(values)
    if not expect.get("atLeast", total) <= total <= expect.get("atMost", total):
        raise NotYet(f"{url} counts {total:g}")


def wait_for(label: str, attempt: Callable[[], None], deadline: float) -> None:
    started = time.monotonic()
    while True:
        try:
            return attempt()
        except NotYet as last:
            if time.monotonic() >= deadline:
                sys.exit(f"Timed out waiting for {label}: {last}")
        # Quick at first, then gentle on a server that logs every request.
        time.sleep(min(0.05 + (time.monotonic() - started) / 50, 0.25))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--timeout", type=float, required=True)
    parser.add_argument("--endpoints", required=True)
    parser.add_argument("probes", type=json.loads)
    args = parser.parse_args()
    deadline = time.monotonic() + args.timeout
    for probe in args.probes:
        for endpoint in filter(None, args.endpoints.split(",")):
            attempt = partial(check, f"http://{endpoint}{probe['path']}", probe, deadline)
            wait_for(f"{probe['label']} on {endpoint}", attempt, deadline)


if __name__ == "__main__":
    main()

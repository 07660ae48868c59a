"""What the client's Python commands share. Each prints its answer, or prints a cause and exits 1."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

JsonObject = dict[str, Any]


class Failure(Exception):
    """Why a point failed, in words for the person who reads the job's status."""


class Overload(Failure):
    """Too many of a point's requests were lost."""


def run(main: Callable[..., object]) -> None:
    """Calls `main` with the command line's words."""
    try:
        answer = main(*sys.argv[1:])
    except (Failure, OSError) as cause:
        print(cause)
        sys.exit(3 if isinstance(cause, Overload) else 1)
    if answer is not None:
        print(answer)


def require(causes: list[str]) -> None:
    if causes:
        raise Failure(" ".join(causes))


def note(message: str) -> None:
    print(message, file=sys.stderr)


def read_object(path: Path) -> JsonObject:
    try:
        value = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise Failure(f"{path} was not written.") from None
    except ValueError as error:
        raise Failure(f"{path} is not valid JSON ({error}).") from None
    if not isinstance(value, dict):
        raise Failure(f"{path} does not hold a JSON object.")
    return value


def write_object(path: Path, value: JsonObject, staging: Path | None = None) -> None:
    """Writes whole or not at all, by way of a file in `staging` (default: the same folder)."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = (staging or path.parent) / f".{path.name}.partial"
    partial.write_text(json.dumps(value) + "\n")
    partial.replace(path)

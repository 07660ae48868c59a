"""Describes this Python and the packages that it has. present.py [FILE PACKAGE...] records only the named ones."""

from __future__ import annotations

import json
import platform
import re
import sys
from importlib import metadata
from pathlib import Path


def versions(path: list[str]) -> dict[str, str]:
    """By canonical name. As in an import, the first folder that has a package wins."""
    found = reversed([each.metadata for each in metadata.distributions(path=path)])
    named = {re.sub(r"[-_.]+", "-", each["Name"]).lower(): each["Version"] for each in found if "Name" in each}
    return dict(sorted(named.items()))


def report(**facts: object) -> str:
    return json.dumps({"python": platform.python_version(), "arch": platform.machine(), **facts}, indent=2) + "\n"


def kept(names: list[str]) -> dict[str, str | None]:
    """The versions that the image has of its own."""
    present = versions(sys.path)
    return {name: present.get(name) for name in names}


if __name__ == "__main__":
    if sys.argv[1:]:
        Path(sys.argv[1]).write_text(report(installed={}, kept=kept(sys.argv[2:])))
    else:
        print(report(prefix=sys.prefix, present=versions(sys.path)))

"""The Hugging Face cache. hub.py cache | has ID CACHE | download ID | folder ID COMMIT"""

from __future__ import annotations

import importlib
import os
import re
import sys
from pathlib import Path

from job.weights import problem_with

CONFIG_AND_TOKENIZER = (r"^(config|params)\.json$", r"token|vocab|tekken")


def cache_folder() -> Path:
    """Where the Hub client looks, given this environment."""
    env = os.environ
    home = env.get("HF_HOME") or Path(env.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    return Path(env.get("HF_HUB_CACHE") or env.get("HUGGINGFACE_HUB_CACHE") or Path(home, "hub")).expanduser()


def whole_snapshot(model: str, cache: Path, commit: str = "") -> Path | None:
    """That of the commit, or else the one that an offline worker would load."""
    folder = cache / f"models--{model.replace('/', '--')}"
    if not commit and not (folder / "refs/main").is_file():
        return None
    snapshot = folder / "snapshots" / (commit or (folder / "refs/main").read_text().strip())
    # A download of the weights alone would leave the offline workers without the rest.
    is_loadable = all(any(re.search(part, file.name) for file in snapshot.glob("*")) for part in CONFIG_AND_TOKENIZER)
    return snapshot if is_loadable and problem_with(snapshot) is None else None


def download(model: str) -> None:
    # Only this runs in an engine's image, which has the Hub client.
    snapshot = importlib.import_module("huggingface_hub").snapshot_download(model)
    if problem := problem_with(Path(snapshot)):
        sys.exit(f"After the download, {problem}.")


def main(command: str, *args: str) -> None:
    if command == "cache":
        print(cache_folder())
    elif command == "has":
        snapshot = whole_snapshot(args[0], Path(args[1]))
        if not snapshot:
            sys.exit(1)
        print(snapshot.name)
    elif command == "folder":
        model, commit = args
        print(whole_snapshot(model, cache_folder(), commit) or whole_snapshot(model, cache_folder()) or model)
    else:
        download(args[0])


if __name__ == "__main__":
    main(*sys.argv[1:])

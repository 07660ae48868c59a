"""Hub repositories besides the model's own. repository.py has KIND ID CACHE | download KIND ID"""

from __future__ import annotations

import importlib
import re
import sys
from pathlib import Path

from job.hub import CONFIG_AND_TOKENIZER
from job.weights import WEIGHT_SUFFIXES, problem_with

OPTIONS: dict[str, dict[str, object]] = {
    "draft": {},
    "tokenizer": {"ignore_patterns": [f"*{suffix}" for suffix in (*WEIGHT_SUFFIXES, ".h5", ".msgpack", ".onnx*")]},
    "corpus": {"repo_type": "dataset"},
}


def has(kind: str, repository: str, cache: Path) -> bool:
    """Nothing says when a corpus is whole, so the Hub's client is always asked."""
    folder = cache / f"models--{repository.replace('/', '--')}"
    if kind == "corpus" or not (folder / "refs/main").is_file() or any(folder.glob("blobs/*.incomplete")):
        return False
    snapshot = folder / "snapshots" / (folder / "refs/main").read_text().strip()
    if kind == "draft":
        return (snapshot / "config.json").is_file() and problem_with(snapshot) is None
    return any(re.search(CONFIG_AND_TOKENIZER[1], file.name) for file in snapshot.glob("*"))


def main(command: str, kind: str, repository: str, cache: str = "") -> None:
    if command == "has":
        sys.exit(not has(kind, repository, Path(cache)))
    importlib.import_module("huggingface_hub").snapshot_download(repository, **OPTIONS[kind])


if __name__ == "__main__":
    main(*sys.argv[1:])

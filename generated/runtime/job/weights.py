"""Whether a model's files are all there. A folder can hold a config and no weights, or half of a shard."""

from __future__ import annotations

import json
import re
from pathlib import Path

WEIGHT_SUFFIXES = (".safetensors", ".bin", ".pt", ".pth", ".gguf", ".engine")


def is_whole(file: Path) -> bool:
    """A safetensors header says where its data ends. Other formats only have to be non-empty."""
    try:
        size = file.stat().st_size
        if file.suffix != ".safetensors":
            return size > 0
        with file.open("rb") as stream:
            length = int.from_bytes(stream.read(8), "little")
            header = json.loads(stream.read(min(length, 100_000_000)))
        ends = [tensor["data_offsets"][1] for name, tensor in header.items() if name != "__metadata__"]
        return bool(size >= 8 + length + max(ends, default=0))
    except (OSError, ValueError, KeyError):
        return False


def expected_files(folder: Path) -> set[str]:
    present = {file.name for file in folder.iterdir() if file.suffix in WEIGHT_SUFFIXES}
    # Where the same weights are on offer in two formats, engines load safetensors.
    safetensors = {name for name in present if name.endswith(".safetensors")}
    index = folder / ("model.safetensors.index.json" if safetensors else "pytorch_model.bin.index.json")
    if index.exists():
        return set(json.loads(index.read_bytes())["weight_map"].values())
    names = safetensors or present
    for name in list(names):
        if shard := re.fullmatch(r"(.*-)(\d+)(-of-(\d{1,6})\.\w+)", name):
            names.update(f"{shard[1]}{number:0{len(shard[2])}}{shard[3]}" for number in range(1, int(shard[4]) + 1))
    return names


def problem_with(path: Path) -> str | None:
    if not path.exists():
        return f"the model {path} does not exist"
    if not path.is_dir():
        return None if is_whole(path) else f"the model {path} is empty or cut short"
    try:
        names = expected_files(path)
    except (OSError, ValueError, KeyError) as error:
        return f"the model {path} or its shard index cannot be read ({error})"
    if not names:
        return f"the model {path} holds no weights"
    lacking = sorted(name for name in names if not is_whole(path / name))
    if lacking:
        return f"the model {path} lacks all or part of {len(lacking)} of {len(names)} files, such as {lacking[0]}"
    return None

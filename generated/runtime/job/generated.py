"""Exits 1 unless the run folder's copies are what was generated. generated.py GENERATED_FOLDER"""

from __future__ import annotations

import hashlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path

COPIES = Path("files")


def has_hash(file: Path, hashes: str) -> bool:
    """While generation is writing a file, the manifest lists both its hashes."""
    return file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() in hashes.split()


def lines_of(file: Path) -> list[bytes]:
    return [line for line in file.read_bytes().split(b"\n") if line.strip()]


def altered(generated: Path, manifest: dict[str, str]) -> Iterator[str]:
    (allocation,) = json.loads(Path("plan.json").read_bytes())["allocations"]
    copy = COPIES / f"{allocation['name']}.sbatch"
    script = f"{allocation['cluster']['name']}/{copy.name}"
    original, hashes = generated / script, manifest.get(script, "")
    # Slurm drops the blank lines of a heterogeneous job's script.
    if not has_hash(copy, hashes) and not (has_hash(original, hashes) and lines_of(original) == lines_of(copy)):
        yield script
    if not has_hash(generated / "plan.json", manifest.get("plan.json", "")):
        yield "plan.json"
    # A module that was added could take the place of one that a client imports.
    found = {str(file.relative_to(COPIES)) for file in (COPIES / "runtime").rglob("*") if file.suffix in (".py", ".sh")}
    for path in sorted(found | {path for path in manifest if path.startswith("runtime/")}):
        if not has_hash(COPIES / path, manifest.get(path, "")):
            yield path
    setup, digest = (allocation["deployment"].get(key) for key in ("setupScript", "setupSha256"))
    if digest and not has_hash(COPIES / Path(setup).name, digest):
        yield setup


def main(folder: str) -> None:
    remedy = "Make any change in the recipe, run `npm run generate`, and submit the job again."
    try:
        manifest = json.loads(Path(folder, "manifest.json").read_bytes())["files"]
    except (OSError, ValueError, KeyError):
        sys.exit(f"{folder}/manifest.json is missing or damaged, so the job cannot check its files. {remedy}")
    if paths := list(altered(Path(folder), manifest)):
        named = ", ".join(paths[:5]) + (f" and {len(paths) - 5} more" if paths[5:] else "")
        sys.exit(f"Changed since {folder} was generated: {named}. {remedy}")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Where Pyxis unpacks each step's image. unpacking.py FOLDER 'HOST IMAGE_FILE'... warns of each small disk."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path


def enroot_data_folder() -> str:
    """As Enroot chooses it, or the nearest one above that exists. Its settings are shell text, and the first wins.
    Pyxis does not give Enroot a job's own ENROOT_DATA_PATH."""
    settings = [*Path("/etc/enroot").glob("enroot.conf"), *sorted(Path("/etc/enroot").glob("enroot.conf.d/*.conf"))]
    named = re.search(r"^\s*ENROOT_DATA_PATH[\s=]+(.+)", "\n".join(file.read_text() for file in settings), re.MULTILINE)
    setting = named[1] if named else "${XDG_DATA_HOME:-$HOME/.local/share}/enroot"
    folder = subprocess.check_output(["bash", "-c", f"echo {setting}"], text=True)
    path = Path(folder.strip())
    return str(next(each for each in (path, *path.parents) if os.path.exists(each)))


def main(folder: str, *uses: str) -> None:
    needed: Counter[str] = Counter()
    for host, image in (use.split(" ", 1) for use in uses):
        needed[host] += Path(image).stat().st_size // 2**20 if Path(image).is_file() else 0
    for host, mib in needed.items():
        disk = json.loads(Path(folder, f"{host}.json").read_bytes())["unpacking"]
        # Not a failure, because a site may have Pyxis mount images instead.
        if disk["freeMib"] is not None and disk["freeMib"] < mib:
            print(
                f"Warning: Pyxis unpacks at least {mib} MiB of images on {host}, and {disk['folder']} has",
                f"{disk['freeMib']} MiB free. Remove old containers there with `enroot remove`.",
            )


if __name__ == "__main__":
    main(*sys.argv[1:])

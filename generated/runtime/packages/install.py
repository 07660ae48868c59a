"""Fills FOLDER/site with packages and whatever they need that the image lacks, and lists them in installed.json."""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from present import kept, report, versions

# Not the native CPU, since other nodes will run the build. Every GPU server has these.
CPUS = {"x86_64": "x86-64-v3", "aarch64": "neoverse-n1"}


def run(failure: str, *command: str | Path) -> None:
    print("+", shlex.join(map(str, command)), flush=True)
    if subprocess.call(command) != 0:
        sys.exit(f"Error: {failure}")


def pip(failure: str, *arguments: str | Path) -> None:
    run(failure, sys.executable, "-m", "pip", *arguments)


def add_tools(*packages: str) -> None:
    remedy = f"Could not install {', '.join(packages)}. Use an image that has them, or add them in a setup script."
    if not shutil.which("apt-get"):
        sys.exit(f"Error: {remedy}")
    run(remedy, "apt-get", "update", "-qq")
    run(remedy, "apt-get", "install", "-qq", "--no-install-recommends", *packages)


def check_out(repository: str, commit: str, source: Path) -> str:
    if not shutil.which("git"):
        add_tools("git", "ca-certificates")
    # The user named this repository, whoever owns its folder.
    git = ["git", "-c", "safe.directory=*"]
    run(f"Could not clone {repository}.", *git, "clone", "--quiet", "--no-checkout", "--", repository, source)
    git += ["-C", str(source)]
    missing = f"{repository} has no commit {commit}. An unmerged one needs all 40 digits."
    if subprocess.call([*git, "cat-file", "-e", commit], stderr=subprocess.DEVNULL) != 0:
        run(missing, *git, "fetch", "--quiet", "origin", commit)
    run(missing, *git, "checkout", "--quiet", "--detach", commit)
    return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()


def build(folders: list[Path], work: Path, rust_flags: str) -> list[Path]:
    """pip fetches each folder's build backend, and maturin fetches Rust if there is no cargo."""
    if any((folder / "Cargo.toml").exists() for folder in folders):
        if not (shutil.which("protoc") and any(Path("/usr/lib").glob("llvm-*/lib/libclang*.so*"))):
            add_tools("build-essential", "libclang-dev", "libprotobuf-dev", "protobuf-compiler")
        flags = [os.environ.get("RUSTFLAGS", ""), f"-C target-cpu={CPUS[os.uname().machine]}", rust_flags]
        os.environ["RUSTFLAGS"] = " ".join(flags).strip()
    pip("The build failed.", "wheel", "--verbose", "--no-deps", "--wheel-dir", work / "wheels", *folders)
    return sorted((work / "wheels").glob("*.whl"))


def lacking(wanted: list[str], work: Path, failure: str) -> list[str]:
    """What pip would add to the image or replace in it, pinned. Wheels that were named by file are left out."""
    plan = work / "plan.json"
    pip(failure, "install", "--dry-run", "--report", plan, *wanted)
    return [
        item["download_info"]["url"] if item["is_direct"] else "{name}=={version}".format(**item["metadata"])
        for item in json.loads(plan.read_bytes())["install"]
        if not (item["is_direct"] and item["requested"])
    ]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--work", type=Path, required=True, help="a folder on this node's own disk")
    parser.add_argument("--index", help="searched besides pip's own")
    parser.add_argument("--git", nargs=2, metavar=("REPOSITORY", "COMMIT"))
    parser.add_argument("--build", action="append", default=[], help="a package's folder in the repository")
    parser.add_argument("--rust-flags", default="")
    parser.add_argument("--package", action="append", default=[], help="NAME==VERSION")
    parser.add_argument("--no-deps", action="store_true")
    args = parser.parse_args()

    env = os.environ
    env.update(TMPDIR=str(args.work), XDG_CACHE_HOME=str(args.work), GIT_TERMINAL_PROMPT="0")
    env.update(DEBIAN_FRONTEND="noninteractive", PIP_BREAK_SYSTEM_PACKAGES="1", PIP_DISABLE_PIP_VERSION_CHECK="1")
    if args.index:
        env["PIP_EXTRA_INDEX_URL"] = f"{env.get('PIP_EXTRA_INDEX_URL', '')} {args.index}".strip()

    origin: dict[str, object] = {"packages": args.package}
    wheels: list[str] = []
    if args.git:
        source = args.work / "source"
        origin = {
            "repository": re.sub(r"//[^/]*@", "//", args.git[0]),
            "commit": check_out(args.git[0], args.git[1], source),
        }
        wheels = [str(wheel) for wheel in build([source / each for each in args.build], args.work, args.rust_flags)]
    failure = (
        f"pip could not get {' '.join(args.package) or 'what the build depends on'}. "
        "Check the version and the cluster's packageIndex, and that its nodes reach the index."
    )
    chosen = args.package if args.no_deps else wheels + lacking(args.package + wheels, args.work, failure)
    site = args.folder / "site"
    site.mkdir()
    if chosen:
        pip(failure, "install", "--no-deps", "--target", site, *chosen)
    installed = versions([str(site)])
    others = [name for name in (each.partition("==")[0] for each in args.package) if name not in installed]
    (args.folder / "installed.json").write_text(report(source=origin, installed=installed, kept=kept(others)))


if __name__ == "__main__":
    main()

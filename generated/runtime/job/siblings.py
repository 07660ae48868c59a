"""Looks after the queued jobs that were submitted with this one. usage: siblings.py LIST JOB_ID [passed|failed]

Those that wait for this job are its followers. It releases them once it has passed a point, and cancels them if it
fails first by its own fault. A follower never depends on this to leave the queue: Slurm settles it when the job ends.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from job.outcomes import match

PATIENCE_SECONDS = 10


class Queued(NamedTuple):
    # Each part of a heterogeneous job is listed, as 12+0, 12+1.
    part: str
    dependency: str
    excluded: str
    account: str
    partition: str
    script: str

    @property
    def job(self) -> str:
        return self.part.split("+")[0]

    def terms(self, besides: set[str]) -> list[str]:
        """Its dependencies, without those on these jobs."""
        terms = re.sub(r"\(\w+\)", "", self.dependency).split(",")
        return [term for term in terms if term and term.partition(":")[2] not in besides]


def slurm(*command: str) -> subprocess.CompletedProcess[str]:
    # The submitter's defaults for squeue would hide jobs.
    env = {name: value for name, value in os.environ.items() if not name.startswith("SQUEUE_")}
    return subprocess.run(command, capture_output=True, text=True, errors="replace", env=env)


def change(done: str, *command: str) -> bool:
    result = slurm(*command)
    refusal = " ".join(result.stderr.split())
    print(f"Warning: Slurm refused `{' '.join(command)}`: {refusal}" if result.returncode else done, flush=True)
    return result.returncode == 0


def read_list(file: Path, patience: float) -> dict[str, str]:
    """Each job's line, by id. An unfinished line is a job on its way to Slurm."""
    text, deadline = file.read_text(), time.monotonic() + patience
    expected = len(text.splitlines())
    while text.count("\n") < expected and time.monotonic() < deadline:
        time.sleep(0.05)
        text = file.read_text()
    return {json.loads(line)["jobId"]: line for line in text.split("\n")[:-1] if line.strip()}


def queued(siblings: dict[str, str]) -> list[Queued]:
    """In the order of their submission."""
    options = ["--noheader", "--all", f"--user={os.getuid()}", "--states=PENDING", "--format=%i|%E|%x|%a|%P|%o"]
    rows = [line.replace("(null)", "").split("|", 5) for line in slurm("squeue", *options).stdout.splitlines()]
    found = [Queued(*row) for row in rows if len(row) == len(Queued._fields)]
    return [each for job in siblings for each in found if each.job == job]


def set_dependencies(wanted: dict[Queued, list[str]], done: str) -> bool:
    parts = defaultdict(list)
    for each, terms in wanted.items():
        if terms != each.terms(set()):
            parts[",".join(terms)].append(each.part)
    changed = [
        change(f"{done}: {' '.join(ids)}", "scontrol", "update", f"JobId={','.join(ids)}", f"Dependency={terms}")
        for terms, ids in parts.items()
    ]
    return all(changed)


def name_heir(own: str, followers: list[Queued], siblings: dict[str, str]) -> None:
    """Done ahead, since a job that dies with its node can do nothing. The first follower then starts as the canary."""
    heir = followers[0].job
    awaited = {each: [own] if each.job == heir else [own, heir] for each in followers}
    wanted = {each: each.terms(set(siblings)) + [f"afterany:{job}" for job in jobs] for each, jobs in awaited.items()}
    if set_dependencies(wanted, "Waiting for this job's first point"):
        Path("heir.json").write_text(siblings[heir])


def keep_off(nodes: str, waiting: list[Queued]) -> None:
    """Slurm would give the node that this job frees to the next one."""
    for each in waiting:
        excluded = ",".join(filter(None, [each.excluded, nodes]))
        site = [f"--partition={each.partition}", *([f"--account={each.account}"] if each.account else [])]
        # A job that cannot do without the node would wait for ever.
        trial = slurm("sbatch", "--test-only", "--dependency=", f"--exclude={excluded}", *site, each.script)
        if trial.returncode == 0:
            change(
                f"Kept off {nodes}: {each.part}", "scontrol", "update", f"JobId={each.part}", f"ExcNodeList={excluded}"
            )


def main(file: str, own: str, ending: str = "") -> None:
    failure = {}
    if ending == "failed":
        failure = json.loads(Path("status.json").read_bytes()).get("failure", {"fault": "benchmark"})
    siblings = read_list(Path(file), PATIENCE_SECONDS if failure else 0)
    waiting = queued(siblings)
    following = {each.job for each in waiting if each.terms({own}) != each.terms(set())}
    followers = [each for each in waiting if each.job in following]
    has_passed = any(point["status"] == "passed" for point in match("pending")[0])
    if followers and (has_passed or ending == "passed"):
        set_dependencies({each: each.terms(set(siblings)) for each in followers}, "Released")
    elif followers and failure.get("fault") in ("benchmark", "none"):
        change(f"Cancelled, as they share its risk: {' '.join(sorted(following))}", "scancel", *following)
    elif followers:
        name_heir(own, followers, siblings)
    if failure.get("fault") == "node" and "node" in failure:
        keep_off(failure["node"], waiting)


if __name__ == "__main__":
    with suppress(FileNotFoundError):
        main(*sys.argv[1:])

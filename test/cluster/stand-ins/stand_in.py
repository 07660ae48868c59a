"""What all stand-ins share. Each is started as `FILE PROGRAM ARGUMENT...`, where PROGRAM is what it replaces."""

import json
import os
import sys
import time

PROGRAM, ARGV = sys.argv[1], sys.argv[2:]
NODE = os.uname().nodename


def flag(*names, default=None):
    """The last value of an option, written as `--name value` or `--name=value`."""
    value = default
    for word, following in zip(ARGV, [*ARGV[1:], None], strict=True) if ARGV else ():
        name, equals, attached = word.partition("=")
        if name in names:
            value = attached if equals else following
    return value


def record(event, **fields):
    job = os.environ.get("SLURM_JOB_ID_HET_GROUP_0") or os.environ.get("SLURM_JOB_ID")
    line = {"event": event, "job": job, "program": PROGRAM, "node": NODE, "time": time.time(), **fields}
    with open(os.environ.get("STAND_IN_RECORDS", "/stand-ins/records.jsonl"), "ab", buffering=0) as file:
        file.write(json.dumps(line).encode() + b"\n")


def start(kind):
    """Records this process, and returns the settings that the test gave for it."""
    record("start", kind=kind, argv=ARGV, env=dict(os.environ))
    names = {None, kind, PROGRAM, NODE, flag("--disaggregation-mode"), os.environ.get("SLURM_JOB_NAME")}
    chosen = [each for each in json.loads(os.environ.get("STAND_IN_SETTINGS", "[]")) if each.get("on") in names]
    return {key: value for each in chosen for key, value in each.items()}

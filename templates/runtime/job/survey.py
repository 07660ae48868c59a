"""Judges the nodes' reports together. survey.py FOLDER HOST...

Prints each host's address. Or else it exits 1, having printed a cause and then options for the library's `fail`.
What the job's log should keep goes to standard error.
"""

from __future__ import annotations

import json
import socket
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

Report = dict[str, Any]
# When one of these fails on every node that was asked, the settings are wrong rather than the nodes.
SETTINGS = ("arch", "asked", "cpus", "gpus", "image", "interface", "offload", "path", "rdma", "weights")
# Each GPU has a process of its own, which loads the whole framework.
LEAST_MIB_PER_GPU = 4096
UNITS = {
    "gpus": "GPUs",
    "cpus": "usable CPUs",
    "memoryMib": "MiB of memory",
    "openFiles": "open files",
    "lockedMemoryKib": "KiB of locked memory",
}


def read_reports(folder: str, hosts: tuple[str, ...]) -> dict[str, Report]:
    reports = {}
    for host in hosts:
        with suppress(OSError, ValueError):
            reports[host] = json.loads(Path(folder, f"{host}.json").read_bytes())
    return reports


def is_reachable(report: Report) -> bool:
    """The port is one that the job will use, and free, so a node that can be reached refuses the connection."""
    try:
        socket.create_connection((report["address"], int(report["port"])), timeout=10).close()
    except OSError as error:
        return isinstance(error, ConnectionRefusedError)
    return True


def describe(granted: dict[str, int]) -> str:
    return ", ".join(f"{granted[name]} {unit}" for name, unit in UNITS.items() if name in granted)


def log_grants(folder: str, reports: dict[str, Report]) -> None:
    """granted.json is for the job's status."""
    Path(folder, "granted.json").write_text(json.dumps({host: report["granted"] for host, report in reports.items()}))
    for host, report in reports.items():
        granted, needs = report["granted"], {check["kind"]: check["value"] for check in report["checks"]}
        print(f"Granted on {host}: {describe(granted)}", file=sys.stderr)
        if "memoryMib" in granted and granted["memoryMib"] < LEAST_MIB_PER_GPU * int(needs.get("gpus", 0)):
            print(
                f"Warning: The job has {granted['memoryMib']} MiB of memory on {host} for {needs['gpus']} GPUs.",
                "Set the cluster's slurm.exclusive, or mem in its slurm.directives.",
                file=sys.stderr,
            )
        if "lockedMemoryKib" in granted and "rdma" in needs:
            print(
                f"Warning: {host} allows {granted['lockedMemoryKib']} KiB of locked memory, and RDMA may need more.",
                "Ask the site to start slurmd with LimitMEMLOCK=infinity.",
                file=sys.stderr,
            )


def reject(hosts_by_problem: dict[str, list[str]], fault: str) -> NoReturn:
    print(" ".join(f"On {', '.join(hosts)}, {problem}." for problem, hosts in hosts_by_problem.items()))
    print(f"--fault={fault}")
    print(f"--node={','.join(dict.fromkeys(host for hosts in hosts_by_problem.values() for host in hosts))}")
    sys.exit(1)


def main(folder: str, *hosts: str) -> None:
    reports = read_reports(folder, hosts)
    if silent := [host for host in hosts if host not in reports]:
        reject({"the check did not run (is the run folder shared, and python3 installed?)": silent}, "node")
    log_grants(folder, reports)

    problems: dict[str, list[str]] = defaultdict(list)
    checks = [(host, check) for host in hosts for check in reports[host]["checks"]]
    met = {(check["kind"], check["value"]) for _, check in checks if not check["problem"]}
    fault = "node"
    for host, check in checks:
        if check["problem"]:
            problems[check["problem"]].append(host)
            if check["kind"] in SETTINGS and (check["kind"], check["value"]) not in met:
                fault = "benchmark"
    if problems:
        reject(problems, fault)

    for host in hosts[1:]:
        if reports[host]["port"] and not is_reachable(reports[host]):
            problem = f"the address {reports[host]['address']} cannot be reached from {hosts[0]}"
            reject({f"{problem}: check the cluster's network.interface": [host]}, "node")
    print("\n".join(reports[host]["address"] for host in hosts))


if __name__ == "__main__":
    main(*sys.argv[1:])

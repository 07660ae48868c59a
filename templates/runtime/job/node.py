"""Runs on every node, and writes FOLDER/HOST.json: its address, its grant, and which of its needs are not met.
Then it prints a line, and stays until the job sends one back, to keep its claim on the ports.

usage: node.py FOLDER 'HOST KIND VALUE'...
"""

from __future__ import annotations

import fcntl
import json
import os
import platform
import re
import resource
import socket
import struct
import sys
from collections.abc import Callable
from pathlib import Path

from job.gpu_memory import check_idle
from job.unpacking import enroot_data_folder
from job.weights import problem_with

SIOCGIFADDR = 0x8915
LEAST_FREE_MIB = 64
GPU_REMEDY = "check its directives, and give sbatch no other GPU option or SBATCH_ variable"
claims: list[socket.socket] = []


def address_of(interface: str) -> str | None:
    with socket.socket() as probe:
        try:
            return socket.inet_ntoa(fcntl.ioctl(probe, SIOCGIFADDR, struct.pack("256s", interface.encode()))[20:24])
        except OSError:
            return None


def default_address() -> str:
    """That of the default route's interface, else of the first that has one."""
    routes = [line.split() for line in Path("/proc/net/route").read_text().splitlines()]
    names = [route[0] for route in routes if route[1] == "00000000"] + [name for _, name in socket.if_nameindex()]
    return next(filter(None, (address_of(name) for name in names if name != "lo")), "127.0.0.1")


def is_free(port: int) -> bool:
    """Binding tells without sending anything to whoever holds it."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("", port))
        except OSError:
            return False
    return True


def claim(port: str) -> bool:
    """An engine binds only once it has loaded, so a free port may still be about to serve another job's model."""
    claims.append(socket.socket(socket.AF_UNIX))
    try:
        # An abstract name has the same scope as a port, and goes with this process however that ends.
        claims[-1].bind(f"\0benchsmith-port-{port}")
    except OSError:
        return False
    return True


def check_ports(ports: str) -> str | None:
    if taken := next((port for port in ports.split(",") if not claim(port)), None):
        return f"port {taken} belongs to another job (set the cluster's slurm.exclusive to have nodes to yourself)"
    busy = [port for port in ports.split(",") if not is_free(int(port))]
    return f"port {', '.join(busy)} is held by another process" if busy else None


def check_rdma(devices: str) -> str | None:
    def is_active(device: str) -> bool:
        return any(
            "ACTIVE" in state.read_text() for state in Path("/sys/class/infiniband", device).glob("ports/*/state")
        )

    down = [device for device in devices.split(",") if not is_active(device)]
    return f"RDMA device {', '.join(down)} is absent or not active" if down else None


def check_image(path: str) -> str | None:
    image = Path(path)
    if not os.access(image, os.R_OK):
        return f"the image {path} does not exist or cannot be read"
    if image.is_dir():
        return None
    with image.open("rb") as stream:
        superblock = stream.read(48).ljust(48, b"\xff")
    # A squashfs file records its own length.
    is_short = superblock.startswith(b"hsqs") and image.stat().st_size < int.from_bytes(superblock[40:], "little")
    return f"the image {path} is cut short" if is_short or not image.stat().st_size else None


def free_mib(folder: str) -> int | None:
    if not os.access(folder, os.W_OK):
        return None
    space = os.statvfs(folder)
    return space.f_bavail * space.f_frsize // 2**20 if space.f_blocks else None


def check_disk(folder: str) -> str | None:
    free = free_mib(folder)
    return f"{folder} is full ({free} MiB free)" if free is not None and free < LEAST_FREE_MIB else None


def check_cpus(gpus: str) -> str | None:
    """Each GPU's process keeps a CPU busy. A small grant does no harm where Slurm does not bind tasks to it."""
    usable = len(os.sched_getaffinity(0))
    # Another step may be given more of the job's CPUs than this one. Slurm lists them as 72(x2),36.
    granted = re.findall(r"(?:^|,)(\d+)", os.environ.get("SLURM_JOB_CPUS_PER_NODE", ""))
    most = max([usable, *map(int, granted)])
    if most >= int(gpus) or usable >= len(os.sched_getaffinity(1)):
        return None
    return (
        f"the job has {most} CPU{'s' * (most > 1)} for {gpus} GPUs"
        " (set the cluster's slurm.exclusive, or cpus-per-task in its slurm.directives)"
    )


def granted_gpus() -> int | None:
    """Slurm says nothing where it does not hand out GPUs."""
    listed = os.environ.get("SLURM_STEP_GPUS")
    return len(listed.split(",")) if listed else None


def check_gpus(needed: str) -> str | None:
    granted = granted_gpus()
    if granted is None or granted >= int(needed):
        return None
    return f"the job has {granted} of the {needed} GPUs that its workers need ({GPU_REMEDY})"


def check_offload(gigabytes: int, granted_mib: str | None) -> str | None:
    if granted_mib is None or int(granted_mib) * 2**20 >= gigabytes * 10**9:
        return None
    return (
        f"the job has {granted_mib} MiB of memory, and a worker offloads {gigabytes} GB"
        " (set the cluster's slurm.exclusive, or mem in its slurm.directives)"
    )


def hard_limit(kind: int, unit: int = 1) -> int | None:
    """Each task raises its soft limit to this."""
    limit = resource.getrlimit(kind)[1]
    return None if limit == resource.RLIM_INFINITY else limit // unit


CHECKS: dict[str, Callable[[str], str | None]] = {
    "arch": lambda arch: None if platform.machine() == arch else f"the CPU is {platform.machine()}, not {arch}",
    "asked": lambda _: None if granted_gpus() else f"the job has none of the GPUs that it asks for ({GPU_REMEDY})",
    "cpus": check_cpus,
    "disk": check_disk,
    "gpus": check_gpus,
    "idle": check_idle,
    "image": check_image,
    "interface": lambda name: None if address_of(name) else f"interface {name} has no IPv4 address",
    "path": lambda path: None if os.path.exists(path) else f"{path} does not exist",
    "ports": check_ports,
    "rdma": check_rdma,
    "weights": lambda path: problem_with(Path(path)),
}


def main(folder: str, *needs: str) -> None:
    host = os.environ["SLURMD_NODENAME"]
    own = [(kind, value) for name, kind, value in (need.split(" ", 2) for need in needs) if name == host]
    own.append(("disk", os.environ.get("TMPDIR", "/tmp")))
    unpacking = enroot_data_folder() if "unpacking" in dict(own) else None
    own = [("disk", unpacking) if kind == "unpacking" and unpacking else (kind, value) for kind, value in own]
    memory = dict(own).get("memory")
    known = dict(CHECKS)
    known.update(memory=lambda _: None, offload=lambda gigabytes: check_offload(int(gigabytes), memory))
    checks = [{"kind": kind, "value": value, "problem": known[kind](value)} for kind, value in dict.fromkeys(own)]
    interface = dict(own).get("interface")
    address = address_of(interface) if interface else default_address()
    port = dict(own).get("ports", "").split(",")[0]
    granted = {
        "gpus": granted_gpus(),
        "cpus": len(os.sched_getaffinity(0)),
        "memoryMib": int(memory) if memory else None,
        "openFiles": hard_limit(resource.RLIMIT_NOFILE),
        "lockedMemoryKib": hard_limit(resource.RLIMIT_MEMLOCK, 1024),
    }
    report = {
        "address": address,
        "port": port,
        "granted": {name: value for name, value in granted.items() if value is not None},
        "unpacking": unpacking and {"folder": unpacking, "freeMib": free_mib(unpacking)},
        "checks": checks,
    }
    # Not printed, because srun mixes the long lines of different nodes.
    Path(folder, f"{host}.json").write_text(json.dumps(report))
    print(host, flush=True)
    sys.stdin.readline()


if __name__ == "__main__":
    main(*sys.argv[1:])

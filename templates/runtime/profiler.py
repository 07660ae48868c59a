"""Traces a few steps of every server once a load is steady, and then ends the load. It knows no engine.

usage: profiler.py FOLDER CONC URL 'NAME=HOST:PORT ...' COMMAND...

PROFILE_PLAN holds the requests. It prints the path of its record, or exits 1 and prints the cause.
"""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from counters import STALL_SECONDS, Server, in_parallel
from probe import NoSuchPage, NotYet, excerpt, request
from relay import Relay
from traces import Failure, Traces

PLAN = json.loads(os.environ["PROFILE_PLAN"])
WRITE_SECONDS = min(float(os.environ["DRAIN_SECONDS"]), STALL_SECONDS)


def post(server: Server, paths: list[str], body: object) -> str:
    """Why the server refused, if it did."""
    for path in paths:
        try:
            answer = request(f"http://{server.address}{path}", body, time.monotonic() + STALL_SECONDS, STALL_SECONDS)
        except NoSuchPage:
            continue
        except NotYet as cause:
            return f"{server.name}: {cause}."
        return f"{server.name} answered {path} with {excerpt(answer)}." if '"error"' in answer else ""
    return f"{server.name} has no {paths[0]}. {PLAN['remedy']}"


@contextmanager
def running(command: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    """A client has processes of its own, and files that it removes only if it ends by itself."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        direct = {name: f"127.0.0.1,{os.environ.get(name, '')}" for name in ("no_proxy", "NO_PROXY")}
        env = {**os.environ, **direct, "TMPDIR": scratch}
        load = subprocess.Popen(command, env=env, stdout=sys.stderr, start_new_session=True)
        try:
            yield load
        finally:
            with suppress(OSError):
                os.killpg(load.pid, signal.SIGKILL)
            load.wait()


def follow(load: subprocess.Popen[bytes], relay: Relay, is_done: Callable[[], bool]) -> None:
    """Returns when that holds or the load has ended."""
    seen, since = relay.requests, time.monotonic()
    while load.poll() is None and not is_done():
        if relay.requests > seen:
            seen, since = relay.requests, time.monotonic()
        # A client may install its tools and fetch its data before it sends anything.
        if time.monotonic() - since > STALL_SECONDS * (1 if seen else 2):
            raise Failure(f"The profile's load stalled after {seen} requests (stallSeconds).")
        time.sleep(0.05)


def trace(servers: list[Server], traces: Traces, conc: int, url: str, command: tuple[str, ...]) -> None:
    def start(server: Server) -> str:
        folder = {PLAN["folderField"]: str(traces.folders[server.role])} if "folderField" in PLAN else {}
        return post(server, PLAN["start"], {**PLAN["body"], **folder})

    def stop(server: Server) -> str:
        return "" if PLAN.get("stopsItself") and traces.are_all_there() else post(server, PLAN["stop"], {})

    # By then every user has had an answer on average, and requests no longer arrive in step.
    relay = Relay(url, steady=2 * conc)
    # A request takes a step or more of some server, but a router may pass one over for a while.
    enough = relay.steady + conc + 4 * PLAN["steps"] * len(servers)
    with running([word.removesuffix(url) + relay.url if word.endswith(url) else word for word in command]) as load:
        follow(load, relay, lambda: relay.requests >= relay.steady)
        if relay.requests < relay.steady:
            raise Failure(
                f"The profile's load exited with {load.returncode} after {relay.requests} requests,"
                f" and a trace begins after {relay.steady}."
            )
        print(f"Tracing {PLAN['steps']} steps of {', '.join(server.name for server in servers)}", file=sys.stderr)
        refusals = in_parallel(start, servers)
        try:
            if any(refusals):
                raise Failure(f"The profiler did not start. {next(filter(None, refusals))}")
            relay.release()
            follow(load, relay, lambda: relay.requests >= enough or traces.are_all_there())
        finally:
            # Only the files tell whether a stop worked, since a profiler that has stopped itself may refuse one.
            in_parallel(stop, [server for server, why in zip(servers, refusals, strict=True) if not why])


def main(folder: str, conc: str, url: str, listed: str, *command: str) -> Path:
    servers = [Server(name, address) for name, _, address in (each.partition("=") for each in listed.split())]
    if not servers:
        raise Failure("No SRT_*_ENDPOINTS variable names a worker to profile.")
    # A server that the user started may be on another machine, where it can surely write only under /tmp.
    is_foreign = any(server.role not in PLAN["ranks"] for server in servers)
    if is_foreign:
        root = Path(tempfile.mkdtemp(prefix="benchsmith-traces-", dir="/tmp"))
        root.chmod(0o1733)
        traces = Traces({servers[0].role: root}, {servers[0].role: sum(PLAN["ranks"].values())})
    else:
        # Under `run --on` this leads to the folder of the job that holds the servers.
        root = Path(os.environ["LOG_DIR"], ".traces").resolve()
        traces = Traces({role: root / role for role in PLAN["ranks"]}, PLAN["ranks"])
    record: dict[str, object] = {"steps": PLAN["steps"], "conc": int(conc)}
    try:
        traces.clear()
        trace(servers, traces, int(conc), url, command)
        lacking = traces.await_writing(min(WRITE_SECONDS, 2 if is_foreign else 60), WRITE_SECONDS)
        record["traces"] = traces.move_to(Path(folder))
    finally:
        if is_foreign:
            shutil.rmtree(root, ignore_errors=True)
    if lacking and not is_foreign:
        raise Failure(f"The profiler started, but {' and '.join(lacking)} wrote no trace. See the workers' logs.")
    if lacking:
        where = f"in {root} on its own machine" if "folderField" in PLAN else "in the folder that it was started with"
        record["elsewhere"] = f"No trace came here, so none was checked. The server at {url} keeps its traces {where}."
    Path(folder, "profile.json").write_text(json.dumps(record) + "\n")
    return Path(folder, "profile.json")


if __name__ == "__main__":
    # The load has a session of its own, which only this process can end.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        print(main(*sys.argv[1:]))
    except (Failure, OSError) as cause:
        print(cause)
        sys.exit(1)

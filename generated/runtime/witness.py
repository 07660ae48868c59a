"""Runs one point's load while it watches the workers. It ends a load that hangs, and writes what the workers proved.

usage: witness.py PROOF_FILE STAGE CONC URL MODEL 'NAME=HOST:PORT ...' COMMAND...

It exits as the command does.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from counters import STALL_SECONDS, Server, in_parallel, read_all
from probe import NotYet, Refused, request
from proof import Finding, Load, findings_of, is_partial, proof_of

# As long as a drain, since a replay leaves requests behind when its time is up.
ANSWER_SECONDS = min(float(os.environ["DRAIN_SECONDS"]), STALL_SECONDS)
# For servers that are known to have nothing to do.
BRIEF_SECONDS = min(30, ANSWER_SECONDS)
ATTEMPTS = 3


@dataclass(frozen=True)
class Deployment:
    url: str
    model: str
    servers: list[Server]
    refusals: list[Finding] = field(default_factory=list)

    def why_no_token(self, base: str, probe: str, seconds: float) -> str:
        """Asks for one token. A request that is refused for its form proves nothing, and disproves nothing."""
        method, path = probe.split()
        body = {"model": self.model, "prompt": "Once upon a time", "max_tokens": 1} if method == "POST" else None
        deadline, why = time.monotonic() + seconds, ""
        for attempt in range(ATTEMPTS):
            time.sleep(attempt / 2)
            try:
                request(base + path, body, deadline, patience=seconds)
                return ""
            except Refused as cause:
                self.refusals.append(Finding(f"The closing request was refused: {cause}."))
                return ""
            except NotYet as cause:
                why = str(cause)
            if time.monotonic() >= deadline:
                break
        return why

    def out_of_service(self, seconds: float) -> list[Finding]:
        """A health page can pass while generations fail, and a router hides a worker that fails them."""
        roles = [server.role for server in self.servers]
        hidden = [server for server in self.servers if server.silent or roles.count(server.role) > 1]
        if faults := self.failing(hidden, seconds):
            return faults
        if not (why := self.why_no_token(self.url, "POST /v1/completions", seconds)):
            return []
        direct = [server for server in self.servers if f"http://{server.address}" == self.url]
        lone = [server for server in self.servers if server not in hidden + direct]
        # Prefill comes first among them, and decode waits for it.
        name = next((server.name for server in direct + self.holders()), "frontend")
        return self.failing(lone, BRIEF_SECONDS) or [Finding(f"{name} stopped serving: {why}.", name)]

    def failing(self, servers: list[Server], seconds: float) -> list[Finding]:
        probe = os.environ.get("PROOF_GENERATION", "")

        def ask(server: Server) -> str:
            return server.silent or (probe and self.why_no_token(f"http://{server.address}", probe, seconds))

        causes = zip(servers, in_parallel(ask, servers), strict=True)
        return [Finding(f"{server.name} stopped serving: {why}.", server.name) for server, why in causes if why]

    def holders(self) -> list[Server]:
        return [server for server in self.servers if server.readings[-1].get("HELD")]

    def hung(self, idle_seconds: float) -> list[Finding]:
        """Who is to blame for a point in which no counter moves. Nobody, if it may be only the counters."""
        # A client may install its tools and fetch its data before it sends anything.
        is_overdue = idle_seconds >= 2 * STALL_SECONDS
        sees_all = not is_partial("REQUESTS") and not any(server.unreadable for server in self.servers)
        if sees_all and any(server.has("TOKENS") for server in self.servers):
            held = [
                Finding(f"{each.name} holds requests that it does not serve.", each.name) for each in self.holders()
            ]
            client = [Finding("The servers are idle and answer, and the client sends nothing.", "client")]
            return self.out_of_service(BRIEF_SECONDS) or held or (client if is_overdue else [])
        if sees_all and is_overdue and any(server.has_worked() for server in self.servers):
            first = min(self.servers, key=Server.quiet_since).name
            return [Finding(f"{first} was the first to fall silent.", first)]
        # A full queue is no hang, so the request gets as long again.
        return self.out_of_service(STALL_SECONDS)


def has_ended(load: subprocess.Popen[bytes], seconds: float) -> bool:
    try:
        load.wait(seconds)
    except subprocess.TimeoutExpired:
        return False
    return True


def watch(load: subprocess.Popen[bytes], deployment: Deployment) -> list[Finding]:
    """Returns when the load has ended, with the reason if it had to be stopped."""
    started = progressed = asked = time.monotonic()
    # Often enough to place the end of a worker's service, and seldom enough not to weigh on a long point.
    while not has_ended(load, min(0.25 + (time.monotonic() - started) / 20, 15, STALL_SECONDS / 4)):
        read_all(deployment.servers)
        now = time.monotonic()
        if any(server.has_worked(since=-2) for server in deployment.servers):
            progressed = now
        if now - max(progressed, asked) < STALL_SECONDS:
            continue
        faults = deployment.hung(now - progressed)
        if faults and load.poll() is None:
            load.terminate()
            if not has_ended(load, 5):
                load.kill()
            stall = f"No request finished and no token was counted for {STALL_SECONDS:g} seconds (stallSeconds)."
            return [Finding(stall, faults[0].process), *faults]
        # So that the witness's own requests do not pass for progress.
        read_all(deployment.servers)
        asked = time.monotonic()
    return []


def main(proof_file: str, stage: str, conc: str, url: str, model: str, listed: str, *command: str) -> int:
    servers = [Server(name, address) for name, _, address in (each.partition("=") for each in listed.split())]
    deployment = Deployment(url, model, servers)
    read_all(servers)
    load = subprocess.Popen(command)
    findings = outages = watch(load, deployment)
    if not findings:
        read_all(servers)
        counted = list(findings_of(servers, Load(stage, int(conc), is_whole=load.returncode == 0)))
        outages = deployment.out_of_service(ANSWER_SECONDS)
        findings = outages + deployment.refusals + counted
    Path(proof_file).write_text(json.dumps({**proof_of(servers, findings), **({"down": True} if outages else {})}))
    status = load.wait()
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

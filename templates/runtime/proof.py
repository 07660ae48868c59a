"""Judges, from the workers' counters across one point, whether they did what the point's labels say."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from counters import SERIES, STALL_SECONDS, Server

GAP = os.environ.get("PROOF_GAP", "")
# Requests in flight for each worker of a role, from which no router leaves one of them idle. Sessions stay with their
# worker and prefill lets go of a request early, so those take more.
CROWD = 4
STICKY_CROWD = 16
# Chance alone passes a worker over for this many turns once in ten million times.
MISSED_TURNS = 16
ERRORS = 3
MAX_FAILED_TRANSFER_SHARE = 0.1
MAX_COMPUTED_SHARE = 0.1
# Some connectors leave the end of each prompt to decode.
COMPUTED_PER_REQUEST = 8


@dataclass(frozen=True)
class Finding:
    """What could not be proven or, where a process is to blame, what is disproven."""

    why: str
    process: str = ""


@dataclass(frozen=True)
class Load:
    stage: str
    conc: int
    is_whole: bool

    def crowds(self, peers: list[Server]) -> bool:
        # An eval's prompts are alike, so a router may keep them together. A paced load need not reach its limit.
        is_paced = self.stage == "fixedSeq" and os.environ["REQUEST_RATE"] != "inf"
        if self.stage == "eval" or is_paced or not self.is_whole:
            return False
        is_sticky = self.stage == "agentic" or peers[0].role == "prefill"
        return self.conc >= len(peers) * (STICKY_CROWD if is_sticky else CROWD)


def is_partial(counter: str) -> bool:
    """Whether a worker's other ranks count this where it is not read."""
    is_listed = counter == "REQUESTS" and bool(os.environ.get("WORKER_SERVERS"))
    return counter in os.environ.get("PROOF_PARTIAL", "").split() and not is_listed


def total(servers: list[Server], counter: str, since: int = 0) -> float:
    return sum(server.rise(counter, since) for server in servers)


def of_worker(server: Server, peers: list[Server], load: Load) -> Iterator[Finding]:
    since = server.quiet_since()
    missed = total(peers, "REQUESTS", since)
    # Where a worker can be asked for a token, its answer says more than its gauge.
    held = 0 if os.environ.get("PROOF_GENERATION") else server.held_seconds(since)
    if held and missed >= MISSED_TURNS * len(peers):
        why = f"{server.name} held requests for {held:.0f} seconds and counted no token, while its peers served."
        # A long prefill looks the same for a while.
        yield Finding(why, server.name if held >= STALL_SECONDS else "")
    errors = server.rise("ERRORS")
    # As many as the concurrency were already on their way.
    if since > 0 and missed - load.conc < MISSED_TURNS * len(peers):
        # Some engines count a request that they refuse as one that they finished.
        if errors >= max(ERRORS, server.rise("REQUESTS")):
            yield Finding(f"{server.name} failed {errors:.0f} requests, as many as it finished or more.", server.name)
        return
    what = f"served none of the {'last ' if since else ''}{missed:.0f} {server.role} requests"
    if errors >= ERRORS:
        yield Finding(f"{server.name} failed {errors:.0f} requests, and {what}.", server.name)
    # Prefill workers that are not short of time are rightly left idle once the first burst is over.
    elif load.crowds(peers) and not (since and server.role == "prefill"):
        remedy = "If it is healthy, give the frontend another routing policy."
        yield Finding(f"{server.name} {what}, at concurrency {load.conc}. {remedy}", server.name)
    else:
        yield Finding(f"{server.name} {what}, which a router may choose under this load.")


def of_role(peers: list[Server], load: Load) -> Iterator[Finding]:
    if unread := [server for server in peers if server.unreadable]:
        yield Finding(f"The counters of {unread[0].name} could not be read: {unread[0].unreadable}.")
    elif is_partial("REQUESTS"):
        yield Finding("Each server of a worker counts its own requests, and the launcher names only the first.")
    elif any(server.has_worked() for server in peers):
        for server in peers:
            yield from of_worker(server, peers, load)
    else:
        # If the client was answered, it is this release's counters that fall short.
        yield Finding(f"The {peers[0].role} workers counted no request.")


def of_decode(server: Server) -> Iterator[Finding]:
    needed, computed = server.rise("NEEDED"), server.rise("COMPUTED")
    has_none = server.has("KV_RECEIVED") and server.rise("KV_RECEIVED") == 0 and computed > 0
    if has_none or computed > needed * MAX_COMPUTED_SHARE + server.rise("REQUESTS") * COMPUTED_PER_REQUEST:
        yield Finding(
            f"{server.name} computed {computed:.0f} of {needed:.0f} prompt tokens itself, instead of receiving their "
            "KV cache from prefill. Check that the workers and the frontend use the same KV connector.",
            server.name,
        )


def of_transfer(prefill: list[Server], decode: list[Server]) -> Iterator[Finding]:
    is_bypassed = all(server.has("REQUESTS") and not server.has_worked() for server in prefill)
    if is_bypassed and total(decode, "REQUESTS") > 0 and not is_partial("REQUESTS"):
        yield Finding("Decode served requests and prefill served none, so nothing was disaggregated.", "frontend")
    for server in decode:
        yield from of_decode(server)
    for server in prefill + decode:
        lost, requests = server.rise("KV_LOST"), server.rise("REQUESTS")
        if lost >= ERRORS and lost > requests * MAX_FAILED_TRANSFER_SHARE:
            yield Finding(f"{server.name} lost {lost:.0f} KV transfers in {requests:.0f} requests.", server.name)
    if not is_partial("KV_SENT"):
        # The series shows once one of them has sent, so it is known that this release counts.
        senders = prefill if any(server.has("KV_SENT") for server in prefill) else []
        for server in senders:
            if server.rise("REQUESTS") >= ERRORS and not server.rise("KV_SENT"):
                yield Finding(f"{server.name} served requests, and sent no KV cache to decode.", server.name)
    if total(decode, "KV_RECEIVED") + total(prefill, "KV_SENT") == 0:
        yield Finding(GAP or "The workers of this release counted no KV transfer.")


def findings_of(servers: list[Server], load: Load) -> Iterator[Finding]:
    if GAP:
        yield Finding(GAP)
    if not servers:
        yield Finding("The launcher names no worker.")
    elif "REQUESTS" not in SERIES and "TOKENS" not in SERIES:
        yield Finding(GAP or "No counter is named in PROOF_REQUESTS.")
    else:
        roles = {role: [each for each in servers if each.role == role] for role in ("prefill", "decode", "agg")}
        for peers in filter(None, roles.values()):
            yield from of_role(peers, load)
        if roles["decode"]:
            yield from of_transfer(roles["prefill"], roles["decode"])


def proof_of(servers: list[Server], findings: list[Finding]) -> dict[str, Any]:
    """A point's proof, as outcomes.jsonl and status.json hold it."""
    faults = [finding for finding in findings if finding.process]
    reasons = list(dict.fromkeys(finding.why for finding in faults or findings))
    more = [f"There are {len(reasons) - 3} more findings."] if len(reasons) > 3 else []
    counted = any(server.has("REQUESTS") for server in servers)
    return {
        "verdict": "disproven" if faults else "not proven" if findings else "proven",
        **({"why": " ".join(reasons[:3] + more)} if findings else {}),
        **({"process": faults[0].process} if faults else {}),
        "requests": {each.name: round(each.rise("REQUESTS")) for each in servers if counted and not each.unreadable},
    }

"""Works out from the logs who is at fault for a failure, and why.

Takes the options of `fail`, and prints what to show and then the options for job.record, each ended by a NUL.
"""

from __future__ import annotations

import argparse
import re
import time
from pathlib import Path
from typing import NamedTuple

from job.first_error import Finding, Weight, first_error
from job.log_text import last_lines, shortened
from job.memory import advice_for
from job.outcomes import describe, reported

WORKER_ROLES = ("prefill", "decode", "agg")
SEARCH_SECONDS = 20
KILLED = 137


class Step(NamedTuple):
    name: str
    role: str
    node: str

    @property
    def log(self) -> str:
        return f"logs/{self.name}.out"

    def __str__(self) -> str:
        return f"{self.name} ({self.role}) on {self.node}"


class Inquiry:
    def __init__(self, servers: list[Step], after_exit: bool) -> None:
        self.servers, self.after_exit = servers, after_exit
        self.deadline = time.monotonic() + SEARCH_SECONDS
        self.findings: dict[Step, Finding | None] = {}

    @property
    def seconds(self) -> float:
        """For one search. Each leaves time for the next."""
        return (self.deadline - time.monotonic()) / 2

    def named(self, name: str) -> list[Step]:
        """A step, or all those of a worker that spans nodes or of a frontend with copies."""
        return [step for step in self.servers if re.fullmatch(rf"{re.escape(name)}(_n?\d+)?", step.name)]

    def with_its_ranks(self, steps: list[Step]) -> list[Step]:
        ranks = (rank for step in steps for rank in (step, *self.named(re.sub(r"_n\d+$", "", step.name))))
        return list(dict.fromkeys(ranks))

    def finding(self, step: Step) -> Finding | None:
        if step not in self.findings:
            self.findings[step] = first_error(Path(step.log), self.seconds, self.after_exit)
        return self.findings[step]

    def weight(self, step: Step) -> int:
        finding = self.finding(step)
        return finding.weight if finding else 0

    def worst(self, steps: list[Step], least: Weight) -> Step | None:
        return max((step for step in steps if self.weight(step) >= least), key=self.weight, default=None)

    def culprit(self, suspects: list[Step]) -> Step:
        """The likeliest suspect comes first, and is the answer unless a log says otherwise."""
        ranks = self.with_its_ranks(suspects)
        # A frontend passes on its workers' errors, so theirs come first.
        workers = [step for step in ranks if step.role in WORKER_ROLES]
        lost_a_peer = any(self.weight(step) == Weight.SYMPTOM for step in ranks)
        return (
            self.worst(workers, Weight.LOGGED)
            or self.worst(self.servers if lost_a_peer else ranks, Weight.RAISED)
            or self.worst([step for step in suspects if step in workers], Weight.MENTIONED)
            or self.worst(suspects, Weight.MENTIONED)
            or suspects[0]
        )


def sentences(first: str, second: str) -> str:
    return f"{first.rstrip('. ')}. {second}"


def blame(failure: argparse.Namespace, step: Step) -> None:
    if step.name != failure.process:
        failure.exit_code = None
    failure.process, failure.role, failure.node, failure.log = step.name, step.role, step.node, step.log


def explain_wait(failure: argparse.Namespace, inquiry: Inquiry, suspects: list[Step]) -> Finding | None:
    step = inquiry.culprit(suspects)
    blame(failure, step)
    failure.cause = sentences(failure.cause, f"The job was waiting for {step}.")
    return inquiry.finding(step)


def explain_exit(failure: argparse.Namespace, inquiry: Inquiry, ended: Step) -> Finding | None:
    step = inquiry.culprit([ended])
    finding = inquiry.finding(step)
    if step != ended:
        failure.cause = f"{step} failed, and then {failure.cause}"
    elif failure.exit_code == KILLED and finding and finding.weight >= Weight.LAST_WORDS:
        # Some engines kill themselves after any exception, and that code would suggest a lack of memory.
        failure.cause = f"{step} stopped after an error"
    blame(failure, step)
    return finding


def explain_stage(failure: argparse.Namespace, inquiry: Inquiry) -> Finding | None:
    """Also whatever else fails that is not a server."""
    failed = [outcome for outcome in reported() if outcome.get("status") != "passed"]
    for outcome in failed:
        if suspects := inquiry.named(str(outcome.get("process"))):
            step = inquiry.worst(inquiry.with_its_ranks(suspects), Weight.LOGGED) or suspects[0]
            blame(failure, step)
            failure.cause = f"{step} failed {describe(outcome)}: {outcome.get('cause', 'no cause was given')}"
            return inquiry.finding(step)
    if not failure.log:
        return None
    if failure.role == "client":
        # A client repeats what a server answered, which says nothing of the client's own node.
        for step in inquiry.servers:
            if trouble := first_error(Path(step.log), inquiry.seconds, only_node_trouble=True):
                causes = [f"{describe(outcome)}: {outcome['cause']}" for outcome in failed if "cause" in outcome]
                failure.cause = f"{step} failed {causes[0] if causes else f'during {failure.process}'}"
                blame(failure, step)
                return trouble
    # What a client reported of its point says more than its log, and so does a cause that is not just an exit code.
    return first_error(
        Path(failure.log), inquiry.seconds, has_ended=True, only_node_trouble=bool(failed) or not failure.process
    )


def explain(failure: argparse.Namespace, inquiry: Inquiry) -> str:
    """Amends the failure, and returns what to show of its log."""
    ended = next((step for step in inquiry.servers if step.name == failure.process), None)
    if suspects := [step for name in failure.suspects.split(",") for step in inquiry.named(name)]:
        finding = explain_wait(failure, inquiry, suspects)
    else:
        finding = explain_exit(failure, inquiry, ended) if ended else explain_stage(failure, inquiry)
    shown = []
    if finding:
        lead = {Weight.SURVIVED: "It had carried on after this error", Weight.SYMPTOM: "It lost a peer"}
        if finding.message not in failure.cause:
            failure.cause = sentences(failure.cause, f"{lead.get(finding.weight, 'First error')}: {finding.message}")
        is_cause = finding.weight not in lead and finding.weight != Weight.NODE
        if is_cause and (advice := advice_for(finding.message, Path(failure.log), failure.role in WORKER_ROLES)):
            failure.cause = sentences(failure.cause, advice)
        failure.fault = "node" if finding.weight == Weight.NODE else failure.fault
        shown += [f"The first error in {failure.log}:", *finding.context]
    if failure.log:
        end = [shortened(line) for line in last_lines(Path(failure.log), 2**20)[-30:]]
        # A short log has been shown whole already.
        if not shown or end != shown[1:]:
            shown += [f"The end of {failure.log}:", *end]
    return "\n".join(shown)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--server", nargs=3, action="append", default=[], metavar=("NAME", "ROLE", "NODE"))
    parser.add_argument("--suspects", default="", help="the servers that were awaited, the likeliest first")
    parser.add_argument("--exit-code", type=int)
    for option in ("--cause", "--fault", "--process", "--role", "--node", "--log"):
        parser.add_argument(option)
    failure = parser.parse_args()
    servers = [Step(*server) for server in sorted(failure.server)]
    has_exited = failure.exit_code is not None and failure.role != "client"
    shown = explain(failure, Inquiry(servers, has_exited))
    del failure.server, failure.suspects
    options = [f"--{key.replace('_', '-')}={value}" for key, value in vars(failure).items() if value is not None]
    print(shown, *options, sep="\0", end="\0")


if __name__ == "__main__":
    main()

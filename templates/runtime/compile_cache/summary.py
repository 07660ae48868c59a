"""The job's own side, which keeps what status.json says of each role and prints what job.log should.

usage: summary.py begin ROLE KEY NODE_COUNT REPORTS KEEPERS_FILE | summary.py publish
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

from compile_cache.ask import keepers

SUMMARY = Path("logs/.scratch/compile-cache.json")
Roles = dict[str, dict[str, Any]]


def begin(roles: Roles, role: str, key: str, node_count: str, reports_file: str, keepers_file: str) -> None:
    """Adds the role's keepers to the file, unless one of its nodes has no copy."""
    reports = [json.loads(line) for line in Path(reports_file).read_text().splitlines() if line.startswith("{")]
    refusals = [f"on {each['node']}, {each['refusal']}" for each in reports if "refusal" in each]
    if refusals or len(reports) < int(node_count):
        cause = refusals[0] if refusals else f"a node did not report (see logs/cache_{role}.out)"
        print(f"Warning: {role} runs with no compile cache, and its points are not watched for compiling: {cause}.")
        roles[role] = {"warm": False}
        return
    own = [each for each in reports if "address" in each]
    restored = min(each["restored"] for each in own)
    roles[role] = {"warm": restored > 0, "key": key, "restored": restored, "compiled": 0}
    Path(keepers_file).write_text("".join(f"{role}/{each['node']}/{each['address']} " for each in own))
    if cause := next((each["whyCold"] for each in own if each["whyCold"]), ""):
        print(f"Warning: {role} starts cold, since {cause}.")
    else:
        print(f"{role} starts warm, with {restored} files of {key}" if restored else f"{role} starts cold, as {key}")


def publish(roles: Roles) -> None:
    refusals = {}
    for keeper in keepers():
        answer, role = keeper.publish(), roles[keeper.role]
        role["compiled"] = max(role["compiled"], answer.get("compiled", 0))
        if "refusal" in answer:
            refusals[keeper.role] = answer["refusal"]
    for name, refusal in refusals.items():
        print(f"Warning: what {name} compiled is not kept: {refusal}. Check the cluster's paths.compileCache.")


def main(event: str, *words: str) -> None:
    roles = json.loads(SUMMARY.read_bytes()) if SUMMARY.exists() else {}
    if event == "begin":
        begin(roles, *words)
    else:
        publish(roles)
    private = SUMMARY.with_suffix(".part")
    private.write_text(json.dumps(roles))
    private.replace(SUMMARY)


if __name__ == "__main__":
    main(*sys.argv[1:])

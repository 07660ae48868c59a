"""Throws a measurement away if the workers compiled during it, and then prints `again`.

usage: compiling.py SCRATCH BEGAN OUTPUT RESULT

OUTPUT is the file or folder that the measurement wrote. RESULT is '' for one that overloaded the servers.
"""

import math
import os
import shutil
import time
from pathlib import Path

from command import Failure, note, read_object, run, write_object
from compile_cache.ask import keepers
from window import remove_window


def window_of(result: str, began: float) -> tuple[float, float]:
    """Where the load generator does not say when its warm-up ended, all of its run counts."""
    times = read_object(Path(result)) if result else {}
    start, end = (times.get(f"benchmark_{edge}_time_unix", math.nan) for edge in ("start", "end"))
    return (start, end) if start <= end else (began, time.time())


def compiled_between(start: float, end: float) -> list[str]:
    found = []
    for keeper in keepers():
        try:
            found += [f"{name} of {keeper.role} on {keeper.node}" for name in keeper.written_between(start, end)]
        except OSError as error:
            raise Failure(
                f"The compile cache's keeper on {keeper.node} did not answer ({error}), so the point may include "
                f"compiling. See logs/cache_{keeper.role}.out."
            ) from None
    return found


def discard(output: Path, result: str) -> None:
    if result:
        remove_window(Path(result))
    if output.is_dir():
        shutil.rmtree(output)
    output.unlink(missing_ok=True)


def main(scratch: str, began: str, output: str, result: str) -> str | None:
    proof, record = Path(scratch, "proof.json"), Path(scratch, "remeasured.json")
    if proof.exists() and "process" in read_object(proof):
        return None  # It fails for a graver reason, and what broken servers compiled is not worth keeping.
    try:
        compiled = compiled_between(*window_of(result, float(began)))
    except Failure:
        discard(Path(output), result)
        raise
    if compiled:
        discard(Path(output), result)
    # Now, so that jobs which wait for this point start with it. The job warns if it cannot be kept.
    for keeper in keepers():
        keeper.publish()
    if not compiled:
        return None
    more = f" and {len(compiled) - 1} more" if len(compiled) > 1 else ""
    what = f"The workers compiled while the point was measured: {compiled[0]}{more}."
    remedy = "Submit with --resume, which starts from what they compiled, or give the point more warm-up."
    if record.exists():
        raise Failure(f"{what} That was its second measurement. {remedy}")
    if os.environ.get("PROMPTS_STAY_CACHED"):
        raise Failure(f"{what} Their prefix cache cannot be flushed, so it cannot be measured again. {remedy}")
    write_object(record, {"seconds": round(time.time() - float(began), 3), "files": len(compiled)})
    note(f"{what} Measuring it again.")
    return "again"


if __name__ == "__main__":
    run(main)

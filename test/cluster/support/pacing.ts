/** `commands` that make the job's own timers wait for an event, so that a slow machine does not run them out. */
import { quote } from '../../../generators/quote.js';

/** Runs one of the runtime's Python programs, such as `job.verdict` or `witness.py`, after the Python in `patch`. */
export function patched(program: string, patch: string): Record<string, string> {
  const code = `import os, runpy, sys, time
from pathlib import Path
if "LOG_DIR" in os.environ: sys.path.insert(0, os.environ["LOG_DIR"] + "/../files/runtime")
sleep = time.sleep
def until(is_met):
    while not is_met(): sleep(0.05)
${patch}
runpy.run_module("${program.replace(/\.py$/, '')}", run_name="__main__")`;
  return { [program]: `exec "$STAND_IN_PYTHON" -BS -c ${quote(code)} "$@"` };
}

/** `readySeconds` and `loadStallSeconds` count only once every server has said something of its own. */
export const onceServersSpeak = patched(
  'job.ready',
  `from itertools import takewhile
for name in takewhile(lambda word: word[:2] != "--", sys.argv[sys.argv.index("--servers") + 1 :]):
    lines = lambda: Path(f"logs/{name}.out").read_bytes().splitlines()
    until(lambda: any(line and not line.startswith((b"benchsmith: ", b"srun: ")) for line in lines()))`,
);

/** `stallSeconds` counts only once a stand-in hangs, however long the client takes to start. */
export const onceOneHangs = patched(
  'witness.py',
  `import subprocess
logs = Path(os.environ["LOG_DIR"])
class Load(subprocess.Popen):
    def __init__(self, command):
        super().__init__(command)
        until(lambda: self.poll() is not None or any("engine hangs" in log.read_text() for log in logs.glob("*.out")))
subprocess.Popen = Load`,
);

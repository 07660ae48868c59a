"""The stand-in engine's profiler. A request is one step, and a trace lists the numbers of the requests in it."""

import gzip
import json
import time
from pathlib import Path

from stand_in import PROGRAM, flag

AT_LAUNCH = json.loads(flag("--profiler-config", default="{}"))
IS_SGLANG = PROGRAM == "sglang.launch_server"
PATHS = ("/start_profile", "/stop_profile") if IS_SGLANG or AT_LAUNCH else ()


class Profiler:
    def __init__(self, writes):
        self.writes, self.folder, self.steps, self.traced = writes, None, 0, []

    def start(self, body):
        self.folder = Path(body["output_dir"] if IS_SGLANG else AT_LAUNCH["torch_profiler_dir"])
        self.steps, self.traced = body["num_steps"] - 1 if IS_SGLANG else AT_LAUNCH["max_iterations"], []

    def step(self, number):
        if len(self.traced) == self.steps:
            self.stop()
        self.traced.append(number)

    def stop(self):
        folder, self.folder = self.folder, None
        if not folder or not self.writes:
            return
        for rank in range(int(flag("--tensor-parallel-size", "--tp-size", default=1))):
            content = gzip.compress(json.dumps({"traceEvents": self.traced}).encode())
            (folder / f"{time.time()}-TP-{rank}.trace.json.gz").write_bytes(content)

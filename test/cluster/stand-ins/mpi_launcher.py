"""Stands in for trtllm-llmapi-launch: every rank is recorded, and only the first runs the command."""

import os
import threading

from stand_in import ARGV, start

start("rank")
if os.environ["SLURM_PROCID"] == "0":
    os.execvp(ARGV[0], ARGV)
threading.Event().wait()

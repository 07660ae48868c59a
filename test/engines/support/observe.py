"""Starts one engine's workers, uses them, and prints what it saw as JSON. Run on a node of the test cluster.

usage: observe.py PLAN_JSON, where the plan has each worker's command, env, port and counters.
"""

import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[3] / "templates/runtime"))
from probe import NotYet, check, metric_values, request, wait_for  # noqa: E402

plan = json.loads(sys.argv[1])
workers = plan["workers"]
deadline = time.monotonic() + 900
logs = {name: Path(f"/var/tmp/{os.getpid()}-{name}.log") for name in workers}
processes = {
    name: subprocess.Popen(
        worker["command"], env=os.environ | worker["env"], stdout=logs[name].open("w"), stderr=subprocess.STDOUT
    )
    for name, worker in workers.items()
}


def url(name, path):
    return f"http://127.0.0.1:{workers[name]['port']}{path}"


def status(name, path, body=None):
    try:
        request(url(name, path), body, deadline)
    except NotYet as cause:
        return int(str(cause).split()[1])
    return 200


def counters(name):
    page = request(url(name, workers[name]["page"]), None, deadline)
    return {counter: sum(metric_values(page, series)) for counter, series in workers[name]["counters"].items()}


def rises(action, *names):
    """The counters that the action moved, on each of these workers."""
    before = {name: counters(name) for name in names}
    action()
    time.sleep(1)  # A worker may count just after it has answered.
    changes = {name: {key: value - before[name][key] for key, value in counters(name).items()} for name in names}
    return {name: {key: rise for key, rise in each.items() if rise and key != "held"} for name, each in changes.items()}


def complete(name, **fields):
    body = {"model": "tiny", "prompt": "x" * 40, "max_tokens": 4, "ignore_eos": True, **fields}
    return request(url(name, "/v1/completions"), body, deadline)


def through_both():
    """One request as the engine's router sends it."""
    if plan["engine"] == "sglang":
        room = {"bootstrap_host": "127.0.0.1", "bootstrap_port": plan["peerPort"], "bootstrap_room": 7}
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda name: complete(name, stream=name == "decode", **room), ("prefill", "decode")))
    else:
        prefilled = json.loads(complete("prefill", max_tokens=1, kv_transfer_params={"do_remote_decode": True}))
        complete("decode", stream=True, kv_transfer_params=prefilled["kv_transfer_params"])


def passes(name, probe):
    try:
        check(url(name, probe["path"]), probe, deadline)
    except NotYet as cause:
        return str(cause)
    return True


def is_bound(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def await_health(name):
    def attempt():
        if processes[name].poll() is not None:
            sys.exit(logs[name].read_text())
        request(url(name, "/health"), None, deadline)

    wait_for(name, attempt, deadline)


try:
    for name in ("agg", "prefill", "decode"):
        await_health(name)
    seen = {
        "healthCheck": rises(lambda: request(url("agg", "/health"), None, deadline), "agg"),
        "streamed": rises(lambda: complete("agg", stream=True), "agg"),
        "probes": {probe["label"]: passes("agg", probe) for probe in plan["probes"]},
        "pages": {path: status("agg", path) == 404 for path in ("/v1/loads", "/health_generate", "/workers")},
        "flushes": {path: status("decode", path, {}) for path in ("/flush_cache", "/reset_prefix_cache")},
        "bindsPeerPort": is_bound(plan["peerPort"]),
        "throughBoth": rises(through_both, "prefill", "decode"),
    }
    method, path = plan["generation"].split()
    alone = {"model": "tiny", "prompt": "x" * 40, "max_tokens": 1}
    seen["ownGeneration"] = [status(name, path, alone if method == "POST" else None) for name in ("prefill", "decode")]
    seen["decodeAlone"] = rises(lambda: seen.update(plainRequest=status("decode", "/v1/completions", alone)), "decode")
    seen["exitWithoutWeights"] = processes["broken"].wait(600)
    processes["agg"].terminate()
    seen["exitOnTerm"] = processes["agg"].wait(120)
    print(json.dumps({**seen, "logs": {name: logs[name].read_text() for name in ("agg", "broken")}}))
finally:
    for process in processes.values():
        process.terminate()

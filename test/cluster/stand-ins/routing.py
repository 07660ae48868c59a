"""What the stand-in does as a router: it takes its workers in turn, and sends each request to one of every role."""

import itertools
import json
from http.client import HTTPConnection

from stand_in import ARGV, PROGRAM, flag

IS_TRTLLM = ARGV[:1] == ["disaggregated"]
IS_ROUTER = "router" in PROGRAM or PROGRAM == "atomesh" or IS_TRTLLM
turns = itertools.count()


def config():
    with open(flag("--config")) as file:
        return json.load(file)


def workers():
    """The addresses of each role's workers."""
    if IS_TRTLLM:
        return {"prefill": config()["context_servers"]["urls"], "decode": config()["generation_servers"]["urls"]}
    listed = ARGV[ARGV.index("--worker-urls") + 1 :] if "--worker-urls" in ARGV else []
    urls = {
        role: [ARGV[index + 1] for index, word in enumerate(ARGV) if word == f"--{role}"]
        for role in ("prefill", "decode")
    }
    urls["regular"] = list(itertools.takewhile(lambda word: "://" in word, listed))
    return {role: [url.rpartition("/")[2] for url in each] for role, each in urls.items()}


def send(address, path, request):
    connection = HTTPConnection(address)
    connection.request("POST", path, json.dumps(request), {"Content-Type": "application/json"})
    return connection.getresponse()


def route(path, request):
    """The answer of the last worker to get the request. Nothing, if the workers were to register themselves."""
    turn = next(turns)
    chosen = {role: each[turn % len(each)] for role, each in workers().items() if each}
    if "prefill" in chosen:
        request = {**request, "bootstrap_room": turn}
        first = {**request, "stream": False, "max_tokens": 1, "kv_transfer_params": {"do_remote_decode": True}}
        prefilled = send(chosen["prefill"], path, first)
        if prefilled.status != 200:
            return prefilled
        told = json.load(prefilled).get("kv_transfer_params")
        request["kv_transfer_params"] = {"do_remote_prefill": True} if flag("--kv-connector") == "mooncake" else told
    last = chosen.get("decode") or chosen.get("regular")
    return last and send(last, path, request)

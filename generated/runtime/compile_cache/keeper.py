"""Keeps one role's caches on one node, outside any container, until a line on standard input asks it to stop.

usage: keeper.py STORE LINK SEEN_AT 'IGNORED...' HOST=ADDRESS...

It prints one report when the copy is ready. The copy is on the node's own disk, so others ask about it over HTTP.
"""

from __future__ import annotations

import json
import os
import secrets
import signal
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

from compile_cache.lane import Lane, has_room, take_lane
from compile_cache.store import Store
from compile_cache.working_copy import WorkingCopy

NODE = os.environ["SLURMD_NODENAME"]


def serve(copy: WorkingCopy, address: str) -> str:
    """Gives ADDRESS:PORT/TOKEN. Anything on the network reaches the port, and only the job knows when to publish."""
    token = secrets.token_hex(16)

    class Handler(BaseHTTPRequestHandler):
        timeout = 60

        def parse_request(self) -> bool:
            return super().parse_request() and self.path == f"/{token}"

        def log_message(self, *_: object) -> None:
            pass

        def answer(self, **fields: object) -> None:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(fields).encode())

        def do_GET(self) -> None:
            self.answer(asked=time.time(), written=copy.scan(), now=time.time())

        def do_POST(self) -> None:
            try:
                copy.publish()
                self.answer(compiled=len(copy.scan()))
            except OSError as error:
                self.answer(compiled=len(copy.scan()), refusal=f"{error.strerror} in {copy.store.folder}")

    server = ThreadingTCPServer((address, 0), Handler)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"{address}:{server.server_address[1]}/{token}"


def lend(lane: Lane, store: str, link: str, seen_at: str, ignored: str, *nodes: str) -> dict[str, object]:
    try:
        lane.link(Path(link))
    except FileExistsError:
        return {}  # Nodes that share /tmp share one keeper.
    copy = WorkingCopy(lane.folder, Store(Path(store), seen_at or str(lane.folder)), ignored.split())
    cause = copy.restore()
    if not has_room(lane.folder):
        raise OSError(f"the caches leave {lane.folder} under 1 GiB free")
    address = dict(each.split("=") for each in nodes)[NODE]
    return {"address": serve(copy, address), "restored": len(copy.versions), "whyCold": cause}


def main(*words: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    lane = None
    try:
        try:
            lane = take_lane()
            report = lend(lane, *words)
        except OSError as error:
            report = {"refusal": str(error)}
        print(json.dumps({"node": NODE, **report}), flush=True)
        sys.stdin.readline()
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if lane:
            lane.vacate()


if __name__ == "__main__":
    main(*sys.argv[1:])

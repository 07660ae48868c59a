"""Stands in for a GPU engine or a router: an OpenAI-style server that starts at once and counts a byte as a token."""

import json
import os
import re
import signal
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from stand_in import ARGV, PROGRAM, flag, record, start

IS_ROUTER = "router" in PROGRAM or PROGRAM == "atomesh" or ARGV[:1] == ["disaggregated"]
settings = start("router" if IS_ROUTER else "engine")
MODEL_PATH = flag("--model-path", "--model", default="stand-in")
MODEL = flag("--served-model-name", "--served_model_name", default=MODEL_PATH)
lock = threading.Lock()
generations = running = 0
busy_until = 0.0


def die(code):
    print(f"The stand-in engine exits with {code}, as the test asked.", flush=True)
    record("exit")
    os._exit(code)


def load():
    return running + (time.time() < busy_until)


def workers():
    urls = ARGV[ARGV.index("--worker-urls") :] if "--worker-urls" in ARGV else []
    counts = {
        "prefill_count": ARGV.count("--prefill"),
        "decode_count": ARGV.count("--decode"),
        "regular_count": sum("://" in word for word in urls),
    }
    return {"stats": counts}


def metrics():
    series = {"sglang:num_running_reqs": load(), "sglang:num_queue_reqs": 0}
    series |= {"vllm:num_requests_running": load(), "vllm:num_requests_waiting": 0}
    return "".join(f'{name}{{model_name="stand-in"}} {value}\n' for name, value in series.items())


def info():
    dp_size = int(flag("--dp-size", "--data-parallel-size", default=1))
    return {"model_path": MODEL_PATH, "served_model_name": MODEL, "is_generation": True, "dp_size": dp_size}


HEALTH = ("/health", "/health_generate")
FLUSH = ("/flush_cache", "/reset_prefix_cache")
PAGES = {
    "/v1/models": lambda: {"object": "list", "data": [{"id": MODEL, "object": "model"}]},
    "/workers": workers,
    "/metrics": metrics,
    "/v1/loads": lambda: {"loads": [{"dp_rank": 0, "num_running_reqs": load(), "num_waiting_reqs": 0}]},
    **dict.fromkeys(("/server_info", "/get_server_info", "/model_info", "/get_model_info"), info),
}
if ARGV[:1] == ["disaggregated"]:
    del PAGES["/v1/models"]  # As in trtllm-serve.


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        path = self.path.partition("?")[0]
        if path in HEALTH:
            self.answer({}, settings.get("healthStatus", 200))
        elif path in FLUSH:
            record("flush", running=load())
            self.answer("Cache flushed.", settings.get("flushStatus", 200))
        elif path in PAGES:
            self.answer(PAGES[path]())
        else:
            self.answer({"error": "not found"}, 404)

    def do_POST(self):
        global generations, running, busy_until
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path not in ("/v1/completions", "/v1/chat/completions"):
            return self.do_GET()
        with lock:
            generations += 1
            running += 1
            number = generations
        try:
            record("generation", path=self.path)
            if number > settings.get("exitAfterRequests", number):
                die(settings.get("exitCode", 1))
            if number > settings.get("failAfterRequests", number):
                return self.answer({"error": {"message": "The stand-in engine fails, as the test asked."}}, 503)
            self.generate(json.loads(body), aborts=number % settings.get("abortEvery", number + 1) == 0)
        finally:
            with lock:
                running -= 1
                busy_until = time.time() + settings.get("busySeconds", 0)

    def answer(self, content, status=200):
        body = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/plain" if isinstance(content, str) else "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def generate(self, request, aborts):
        began = time.monotonic()
        chat = "messages" in request
        prompt = "".join(str(each.get("content")) for each in request["messages"]) if chat else request["prompt"]
        prompt = prompt[0] if isinstance(prompt, list) and isinstance(prompt[0], str) else prompt
        length = len(prompt.encode() if isinstance(prompt, str) else prompt) * settings.get("promptTokenFactor", 1)
        wanted = request.get("max_completion_tokens") or request.get("max_tokens") or 16
        tokens = list(settings.get("reply", "a" * wanted))
        usage = {"prompt_tokens": length, "completion_tokens": len(tokens), "total_tokens": length + len(tokens)}
        kind = "chat.completion" + ".chunk" * bool(request.get("stream")) if chat else "text_completion"
        head = {"id": "stand-in", "object": kind, "created": 0, "model": MODEL}

        def choices(key, text, finish):
            content = {key: {"role": "assistant", "content": text}} if chat else {"text": text}
            return {**head, "choices": [{"index": 0, **content, "finish_reason": finish}]}

        def wait_for(index):
            due = began + (settings.get("ttftMs", 0) + index * settings.get("tpotMs", 0)) / 1000
            time.sleep(max(0, due - time.monotonic()))

        if not request.get("stream"):
            wait_for(len(tokens))
            if "promptTokenFactor" not in settings:
                usage = {"completion_tokens": len(tokens)}  # Clients compare this count with their own tokenizer's.
            return self.answer({**choices("message", "".join(tokens), "length"), "usage": usage})
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        if aborts:
            tokens = tokens[:2]
            usage.update(completion_tokens=len(tokens), total_tokens=length + len(tokens))
        for index, token in enumerate(tokens):
            wait_for(index)
            self.event(json.dumps(choices("delta", token, "length" if index == len(tokens) - 1 else None)))
        if aborts:
            self.event(json.dumps({"error": {"message": "The stand-in engine aborts, as the test asked."}}))
        self.event(json.dumps({**head, "choices": [], "usage": usage}))
        self.event("[DONE]")
        self.wfile.write(b"0\r\n\r\n")

    def event(self, data):
        line = f"data: {data}\n\n".encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(line), line))


class Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def handle_error(self, *_):
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(*_)


def port():
    """0 for a rank that serves no API."""
    if "--headless" in ARGV or int(flag("--node-rank", default=0)) > 0:
        return 0
    if ARGV[:1] == ["disaggregated"]:
        with open(flag("--config")) as file:
            return int(re.search(r'\bport"?: ?(\d+)', file.read())[1])
    return int(flag("--port", "--server-port", default=0))


if settings.get("ignoreTerm"):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
if settings.get("child") and os.fork() == 0:
    os.execvp("sleep", ["sleep", "infinity"])
print(settings.get("log", "The stand-in engine is loading."), flush=True)
time.sleep(settings.get("loadSeconds", 0))
if "exitCode" in settings and "exitAfterRequests" not in settings:
    die(settings["exitCode"])
if not port():
    threading.Event().wait()
server = Server(("0.0.0.0", port()), Handler)
record("listening")
server.serve_forever()

"""Stands in for a GPU engine or a router: an OpenAI-style server that starts at once and counts a byte as a token."""

import json
import os
import signal
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import compiler
import tracing
from dialects import MODEL, MODEL_PATH, Sglang, engine, lacks_weights
from routing import IS_ROUTER, IS_TRTLLM, config, route, workers
from stand_in import ARGV, flag, record, start

settings = start("router" if IS_ROUTER else "engine")
profiler = tracing.Profiler(writes=not settings.get("noTrace"))
lock = threading.Lock()
generations = running = 0
busy_until = 0.0


def die(code):
    print(f"The stand-in engine exits with {code}, as the test asked.", flush=True)
    record("exit")
    os._exit(code)


def load():
    return running + (time.time() < busy_until)


def is_past(limit, number):
    return number > settings.get(limit, number)


def refuses(number):
    """A test can also tell a server that is already running."""
    return is_past("failAfterRequests", number) or os.path.exists(f"/stand-ins/refusing/{os.getpid()}")


def pages():
    models = {"/v1/models": {"object": "list", "data": [{"id": MODEL, "object": "model"}]}}
    if IS_TRTLLM:
        return {}
    if IS_ROUTER:
        return {**models, "/workers": {"stats": {f"{role}_count": len(each) for role, each in workers().items()}}}
    with lock:
        return {**models, **engine.pages(load()), engine.metrics_page: engine.metrics(load())}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        path = self.path.partition("?")[0]
        if is_past("hangAfterRequests", generations):
            threading.Event().wait()
        if self.server.pages is not None:
            self.answer(self.server.pages.get(path, {}))
        elif path == "/health":
            self.answer({}, settings.get("healthStatus", 200))
        elif path == "/health_generate" and isinstance(engine, Sglang):
            is_broken = refuses(generations + 1) or is_past("stuckAfterRequests", generations + 1)
            self.answer({}, 503 if is_broken else 200)
        elif path == engine.flush_page:
            record("flush", running=load())
            self.answer(engine.flushed, settings.get("flushStatus", 200))
        elif path in (served := pages()):
            self.answer(served[path])
        else:
            self.answer({"error": "not found"}, 404)

    def do_POST(self):
        global generations, running, busy_until
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path in tracing.PATHS:
            with lock:
                profiler.start(json.loads(body)) if self.path == "/start_profile" else profiler.stop()
            return self.answer("")
        if self.path not in ("/v1/completions", "/v1/chat/completions"):
            return self.do_GET()
        request = json.loads(body)
        with lock:
            generations += 1
            running += 1
            number = generations
            profiler.step(number)
        try:
            record("generation", path=self.path)
            if is_past("exitAfterRequests", number):
                die(settings.get("exitCode", 1))
            if is_past("hangAfterRequests", number) or is_past("stuckAfterRequests", number):
                print(settings.get("log", "The stand-in engine hangs, as the test asked."), flush=True)
                threading.Event().wait()
            if number in settings.get("compilesAt", []):
                compiler.need(f"{settings['kernels'][-1]}-{number}", settings.get("variantSeconds", 0.05))
            if "kernels" in settings:
                compiler.leave_traces()
            if refuses(number):
                self.refuse(503, "The stand-in engine fails, as the test asked.")
            elif IS_ROUTER and (answer := route(self.path, request)):
                self.answer(answer.read().decode(), answer.status, answer.getheader("Content-Type"))
            elif refusal := engine.refusal(request):
                self.refuse(400, refusal)
            else:
                self.generate(request, aborts=number % settings.get("abortEvery", number + 1) == 0)
        finally:
            with lock:
                running -= 1
                busy_until = time.time() + settings.get("busySeconds", 0)

    def refuse(self, status, message):
        with lock:
            engine.answered(status)
        self.answer({"error": {"message": message}}, status)

    def answer(self, content, status=200, kind=None):
        body = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        self.send_header("Content-Type", kind or ("text/plain" if isinstance(content, str) else "application/json"))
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

        def make(index):
            due = began + (settings.get("ttftMs", 0) + index * settings.get("tpotMs", 0)) / 1000
            time.sleep(max(0, due - time.monotonic()))
            with lock:
                engine.made_token(index)

        def finish():
            with lock:
                engine.finished("abort" if aborts else "length", length, len(tokens))

        with lock:
            head |= engine.took(request, length)
        if not request.get("stream"):
            for index in range(len(tokens)):
                make(index)
            finish()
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
        tokens = tokens[: settings.get("streamedTokens")]
        for index, token in enumerate(tokens):
            make(index)
            self.event(json.dumps(choices("delta", token, "length" if index == len(tokens) - 1 else None)))
        finish()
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

    def __init__(self, port, pages=None):
        """With `pages`, it is one of the ports beside the API."""
        super().__init__(("0.0.0.0", port), Handler)
        self.pages = pages

    def handle_error(self, *_):
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(*_)


def port():
    """0 for a rank that serves no API."""
    if "--headless" in ARGV or int(flag("--node-rank", default=0)) > 0:
        return 0
    return config()["port"] if IS_TRTLLM else int(flag("--port", "--server-port", default=0))


signal.signal(signal.SIGTERM, signal.SIG_IGN if settings.get("ignoreTerm") else engine.stop)
if settings.get("child") and os.fork() == 0:
    os.execvp("sleep", ["sleep", "infinity"])
print(settings.get("log", "The stand-in engine is loading."), flush=True)
for kernel in [] if IS_ROUTER else settings.get("kernels", []):
    compiler.need(kernel, settings.get("compileSeconds", 0))
time.sleep(settings.get("loadSeconds", 0))
if "exitCode" in settings and "exitAfterRequests" not in settings:
    die(settings["exitCode"])
if lacks_weights() and not IS_ROUTER:
    print(f"RuntimeError: Cannot find any model weights with `{MODEL_PATH}`", flush=True)
    engine.crash()
if not port():
    threading.Event().wait()
for peer_port, peer_pages in engine.peer_ports().items():
    threading.Thread(target=Server(peer_port, peer_pages).serve_forever, daemon=True).start()
server = Server(port())
print(engine.memory_log, end="", flush=True)
print("INFO:     Application startup complete.", flush=True)
record("listening")
server.serve_forever()

"""What the stand-in engine does differently for each program. test/engines/contract.test.ts holds two of them true."""

import json
import os
import signal
from collections import Counter
from pathlib import Path

from stand_in import ARGV, PROGRAM, flag

MODEL_PATH = flag("--model-path", "--model", default=ARGV[1] if PROGRAM == "vllm" else "stand-in")
MODEL = flag("--served-model-name", "--served_model_name", default=MODEL_PATH)


class Engine:
    """One that shows no counters."""

    metrics_page = flush_page = None
    flushed = ""
    gauges = ()
    memory_log = ""

    def __init__(self):
        self.series = Counter()

    def pages(self, load):
        return {}

    def peer_ports(self):
        """Those that it binds beside its API, each with its pages."""
        return {}

    def refusal(self, request):
        """Why a request gets status 400."""

    def took(self, request, prompt_tokens):
        """Counts a prompt, and returns what the answer carries beside its text."""
        return {}

    def made_token(self, index):
        pass

    def finished(self, reason, prompt_tokens, tokens):
        pass

    def answered(self, status):
        pass

    def crash(self):
        os._exit(1)

    def stop(self, *_):
        os._exit(0)

    def metrics(self, load):
        gauges = dict(zip(self.gauges, (load, 0), strict=False))
        return "".join(f"{series} {float(value)}\n" for series, value in {**gauges, **self.series}.items())


class Sglang(Engine):
    """A series is absent until it is first used."""

    metrics_page = "/metrics" if "--enable-metrics" in ARGV else None
    flush_page, flushed = "/flush_cache", "Cache flushed."
    gauges = ("sglang:num_running_reqs", "sglang:num_queue_reqs")
    memory_log = (
        "Load weight end. elapsed=0.01 s, type=StandIn, avail mem=60.00 GB, mem usage=12.50 GB.\n"
        "KV Cache is allocated. dtype: torch.bfloat16, #tokens: 16384, K size: 1.00 GB, V size: 1.00 GB\n"
        "max_total_num_tokens=16384, chunked_prefill_size=8192\n"
    )
    mode = flag("--disaggregation-mode", default="unified")

    def count(self, name, amount=1, labels=""):
        self.series[f'sglang:{name}{{engine_type="{self.mode}"{labels},model_name="stand-in"}}'] += amount

    def pages(self, load):
        dp_size = int(flag("--dp-size", "--data-parallel-size", default=1))
        info = {"model_path": MODEL_PATH, "served_model_name": MODEL, "is_generation": True, "dp_size": dp_size}
        return {
            "/v1/loads": {"loads": [{"dp_rank": 0, "num_running_reqs": load, "num_waiting_reqs": 0}]},
            **dict.fromkeys(("/server_info", "/get_server_info", "/model_info", "/get_model_info"), info),
        }

    def peer_ports(self):
        return {int(flag("--disaggregation-bootstrap-port", default=8998)): {}} if self.mode == "prefill" else {}

    def refusal(self, request):
        if self.mode != "unified" and request.get("bootstrap_room") is None:
            self.made_token(0)
            self.finished("abort", len(request.get("prompt", "")), 1)
            return "A prefill or decode worker needs a bootstrap room."

    def took(self, request, prompt_tokens):
        if self.mode != "decode":
            self.count("realtime_tokens_total", prompt_tokens, ',mode="prefill_compute"')
        if self.mode == "prefill":
            self.count("kv_transfer_total_mb_count")
        return {}

    def made_token(self, index):
        if self.mode != "prefill":
            self.count("inter_token_latency_seconds_count" if index else "time_to_first_token_seconds_count")

    def finished(self, reason, prompt_tokens, tokens):
        self.count("num_requests_total")
        self.count("prompt_tokens_total", prompt_tokens)

    def answered(self, status):
        self.series[f'sglang:http_responses_total{{method="POST",status_code="{status}"}}'] += 1

    def crash(self):
        os.kill(os.getpid(), signal.SIGKILL)

    def stop(self, *_):
        self.crash()


class Vllm(Engine):
    """Its series start at 0. A decode worker computes any prompt that it is not told where to fetch."""

    metrics_page = "/metrics"
    flush_page = "/reset_prefix_cache" if os.environ.get("VLLM_SERVER_DEV_MODE") == "1" else None
    gauges = ("vllm:num_requests_running", "vllm:num_requests_waiting")
    memory_log = (
        "INFO Model loading took 12.5 GiB memory and 0.010000 seconds\n"
        "INFO Available KV cache memory: 2.0 GiB\n"
        "INFO GPU KV cache size: 16,384 tokens\n"
    )
    connector = flag("--kv-transfer-config", default="")

    def __init__(self):
        super().__init__()
        for reason in ("length", "stop", "abort", "error"):
            self.count("request_success_total", 0, f',finished_reason="{reason}"')
        for source in ("local_compute", "local_cache_hit", "external_kv_transfer"):
            self.count("prompt_tokens_by_source_total", 0, f',source="{source}"')
        for name in ("prompt_tokens_total", "generation_tokens_total"):
            self.count(name, 0)
        # vllm-router counts a worker's replicas by this label. All the work goes to the first.
        for replica in range(int(flag("--data-parallel-size-local", default=flag("--data-parallel-size", default=1)))):
            self.series[f'vllm:num_requests_running{{engine="{replica}",model_name="stand-in"}}'] = 0

    def count(self, name, amount=1, labels=""):
        self.series[f'vllm:{name}{{engine="0"{labels},model_name="stand-in"}}'] += amount

    def metrics(self, load):
        return "" if "--disable-log-stats" in ARGV else super().metrics(load)

    def peer_ports(self):
        if "NixlConnector" in self.connector:
            return {int(os.environ.get("VLLM_NIXL_SIDE_CHANNEL_PORT", 5600)): {}}
        if "MooncakeConnector" in self.connector and json.loads(self.connector)["kv_role"] != "kv_consumer":
            engines = {"0": {"engine_id": "stand-in", "worker_addr": {}}}
            return {int(os.environ.get("VLLM_MOONCAKE_BOOTSTRAP_PORT", 8998)): {"/query": engines}}
        return {}

    def took(self, request, prompt_tokens):
        asked = request.get("kv_transfer_params") or {}
        source = "external_kv_transfer" if self.connector and asked.get("do_remote_prefill") else "local_compute"
        self.count("prompt_tokens_by_source_total", prompt_tokens, f',source="{source}"')
        self.count("prompt_tokens_total", prompt_tokens)
        # Under Mooncake it is the router that tells decode where to fetch from.
        tells = asked.get("do_remote_decode") and "NixlConnector" in self.connector
        return {"kv_transfer_params": {"do_remote_prefill": True, "remote_engine_id": "stand-in"} if tells else None}

    def made_token(self, index):
        self.count("generation_tokens_total")

    def finished(self, reason, prompt_tokens, tokens):
        self.count("request_success_total", 1, f',finished_reason="{reason}"')

    def answered(self, status):
        self.series[f'http_requests_total{{method="POST",status="{status // 100}xx"}}'] += 1


class Trtllm(Engine):
    metrics_page = "/prometheus/metrics"

    def finished(self, reason, prompt_tokens, tokens):
        self.series[f'trtllm_request_success_total{{finished_reason="{reason}"}}'] += 1


def lacks_weights():
    folder = Path(MODEL_PATH)
    return folder.is_dir() and not [*folder.glob("*.safetensors"), *folder.glob("*.bin")]


engine = {"sglang.launch_server": Sglang, "vllm": Vllm, "trtllm-serve": Trtllm}.get(PROGRAM, Engine)()

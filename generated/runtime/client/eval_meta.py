"""meta_env.json, which says what an eval ran on, from InferenceX's label variables."""

from os import environ

from command import JsonObject

NO_WORKERS = {"tp": 0, "pp": 1, "dcp_size": 1, "pcp_size": 1, "ep": 0}


def layout(role: str) -> JsonObject:
    """`role` is PREFILL_ or DECODE_, or empty for a single node. InferenceX defines an absent size as 1."""
    ep, dp = (f"{role}EP", f"{role}DP_ATTN") if role else ("EP_SIZE", "DP_ATTENTION")
    return {
        "tp": int(environ[f"{role}TP"]),
        "pp": int(environ.get(f"{role}PP_SIZE", 1)),
        "dcp_size": int(environ.get(f"{role}DCP_SIZE", 1)),
        "pcp_size": int(environ.get(f"{role}PCP_SIZE", 1)),
        "ep": int(environ[ep]),
        "dp_attention": environ[dp] == "true",
    }


def topology(multinode: bool, disagg: bool) -> JsonObject:
    gpus = {"num_prefill_gpu": int(environ["PREFILL_GPUS"]), "num_decode_gpu": int(environ["DECODE_GPUS"])}
    if multinode:
        main = layout("PREFILL_")
        prefill = {**main, "num_workers": int(environ["PREFILL_NUM_WORKERS"])}
        decode = {
            **layout("DECODE_"),
            **({} if disagg else NO_WORKERS),
            "num_workers": int(environ["DECODE_NUM_WORKERS"]),
        }
    else:
        main = layout("")
        prefill = decode = {**main, "num_workers": 0}
    return {
        **main,
        **{f"prefill_{key}": value for key, value in prefill.items()},
        **{f"decode_{key}": value for key, value in decode.items()},
        "num_gpus": sum(gpus.values()),
        **(gpus if multinode else {}),
    }


def labels(model: str) -> JsonObject:
    multinode, disagg = environ["IS_MULTINODE"] == "true", environ["DISAGG"] == "true"
    return {
        "is_multinode": multinode,
        "disagg": disagg,
        "framework": environ["FRAMEWORK"],
        "precision": environ["PRECISION"],
        "spec_decoding": environ["SPEC_DECODING"],
        "recipe_fingerprint": environ.get("RECIPE_FINGERPRINT", ""),
        "model": model,
        "infmax_model_prefix": environ["MODEL_PREFIX"],
        "hw": environ["RUNNER_TYPE"],
        "isl": environ["ISL"],
        "osl": environ["OSL"],
        **topology(multinode, disagg),
    }

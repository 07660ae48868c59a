"""Prints the name that the server answers to, which may not be the model's id. usage: served_model.py URL"""

import os
from http.client import HTTPException
from urllib.error import HTTPError

from command import Failure, run
from fetch import fetch_json


def name_at(url: str, worker: str) -> str:
    try:
        names = [str(each["id"]) for each in fetch_json(f"{url}/v1/models")["data"]]
        # A server that the user started may have several.
        return next((name for name in names if name == os.environ.get("WANTED_MODEL")), names[0])
    except (OSError, HTTPException, ValueError) as error:
        # TensorRT-LLM's disaggregated frontend has no such page, and its workers do.
        if worker and isinstance(error, HTTPError) and error.code == 404:
            return name_at(f"http://{worker}", "")
        raise Failure(f"{url}/v1/models gave no list of models: {error}") from None
    except (LookupError, TypeError):
        raise Failure(f"{url}/v1/models lists no model.") from None


def main(url: str) -> str:
    return name_at(url, os.environ.get("SRT_DECODE_ENDPOINTS", "").split(",")[0])


if __name__ == "__main__":
    run(main)

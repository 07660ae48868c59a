"""Prints the name that the server answers to, which may not be the model's id. usage: served_model.py URL"""

from http.client import HTTPException

from command import Failure, run
from fetch import fetch_json


def main(url: str) -> str:
    try:
        return str(fetch_json(f"{url}/v1/models")["data"][0]["id"])
    except (OSError, HTTPException, ValueError) as error:
        raise Failure(f"{url}/v1/models gave no list of models: {error}") from None
    except (LookupError, TypeError):
        raise Failure(f"{url}/v1/models lists no model.") from None


if __name__ == "__main__":
    run(main)

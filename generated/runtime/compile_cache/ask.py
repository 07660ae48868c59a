"""Asks the keepers that COMPILE_KEEPERS lists, each as ROLE/NODE/ADDRESS/TOKEN."""

from __future__ import annotations

import json
import os
import time
from http.client import HTTPConnection, HTTPException
from typing import Any, NamedTuple

PATIENCE_SECONDS = 300


class Keeper(NamedTuple):
    role: str
    node: str
    address: str
    token: str

    def ask(self, method: str) -> tuple[dict[str, Any], float]:
        """Its answer, and when that began to arrive."""
        connection = HTTPConnection(self.address, timeout=PATIENCE_SECONDS)
        try:
            connection.request(method, f"/{self.token}")
            response = connection.getresponse()
            arrived = time.time()
            return json.loads(response.read()), arrived
        except (HTTPException, ValueError) as error:
            raise OSError(str(error)) from None
        finally:
            connection.close()

    def written_between(self, start: float, end: float) -> list[str]:
        """The times are by the caller's clock, which need not agree with the node's."""
        sent = time.time()
        answer, arrived = self.ask("GET")
        # Either message may have been slow, so this is all that is known of how far ahead the caller's clock is.
        least, most = sent - answer["asked"], arrived - answer["now"]
        return [name for name, when in answer["written"].items() if start <= when + most and when + least <= end]

    def publish(self) -> dict[str, Any]:
        try:
            return self.ask("POST")[0]
        except OSError as error:
            return {"refusal": f"its keeper on {self.node} did not answer ({error})"}


def keepers() -> list[Keeper]:
    """Ask them in turn, so that each leaves out what the one before has published."""
    return [Keeper(*each.split("/")) for each in os.environ["COMPILE_KEEPERS"].split()]

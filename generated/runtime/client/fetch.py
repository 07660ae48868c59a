"""Apart from command.py, since importing urllib nearly doubles the start-up time of every command."""

import json
import urllib.request
from typing import Any

from command import JsonObject


def fetch_json(url: str, body: JsonObject | None = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request, timeout=300) as response:
        return json.load(response)

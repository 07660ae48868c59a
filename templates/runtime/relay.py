"""Passes a load on to its server and counts its requests, which shows how far any client has come on any server."""

from __future__ import annotations

import asyncio
import threading
from contextlib import suppress
from urllib.parse import urlsplit

# An engine whose profiler answers only after its first steps must not wait for ever.
HOLD_SECONDS = 10


class Relay:
    """Request number `steady` and those after it wait for `release`, so that a quick load cannot end untraced."""

    def __init__(self, server_url: str, steady: int) -> None:
        self.server, self.steady, self.requests = urlsplit(server_url), steady, 0
        self.loop, self.released = asyncio.new_event_loop(), asyncio.Event()
        self.tasks: set[object] = set()
        listener = self.loop.run_until_complete(asyncio.start_server(self.connect, "127.0.0.1", 0, backlog=65535))
        self.url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
        threading.Thread(target=self.loop.run_forever, daemon=True).start()

    def release(self) -> None:
        self.loop.call_soon_threadsafe(self.released.set)

    async def admit(self) -> None:
        self.requests += 1
        if self.requests == self.steady:
            self.loop.call_later(HOLD_SECONDS, self.released.set)
        if self.requests >= self.steady:
            await self.released.wait()

    async def copy(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, counts: bool = False) -> None:
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                if counts and data.startswith(b"POST /"):
                    await self.admit()
                writer.write(data)
                await writer.drain()
        writer.close()

    async def connect(self, from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        # The loop holds its tasks only weakly.
        self.tasks.add(task := asyncio.current_task())
        try:
            from_server, to_server = await asyncio.open_connection(self.server.hostname, self.server.port)
            await asyncio.gather(self.copy(from_client, to_server, counts=True), self.copy(from_server, to_client))
        except OSError:
            to_client.close()
        finally:
            self.tasks.remove(task)

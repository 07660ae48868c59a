"""Reads a process's log as a person sees it: no NULs, colours or secrets, and a line for each redrawing of a bar."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from job.redact import without_secrets

LONGEST_SHOWN = 500
ESCAPE = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]")
LEVELS = "TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|CRITICAL|FATAL"
# One piece of what loggers put before a message. Only one space goes with it, since indentation marks a traceback.
PREFIX_PIECE = re.compile(
    rf"""(?:
      (?P<speaker>\([\w:. -]{{1,60}}\ pid=\d+[^)]{{0,40}}\)|\[rank\d+\]:|\d{{1,4}}:(?=\ ))
    | \ {{0,2}}(?P<level>{LEVELS})(?::|(?=\ |$))
    | \[(?P<bracketed>(?i:{LEVELS}|emerg|crit|alert|ftl|err|inf|wrn)|[IWEF](?=[\]\d]))[^\]]{{0,100}}\]:?
    | (?P<letter>[IWEF])\d{{4,8}}\ [\d:.]+\ +\d+\ [^\]]{{1,100}}\]
    | \[[^\]]{{1,100}}\]:?
    | (?:\d{{4}}[-/])?\d\d[-/]\d\d[T\ ]\d\d:\d\d:\d\d[\d.,]*(?:Z|[+-]\d\d:?\d\d)?
    | \d\d:\d\d:\d\d[\d.,]*
    | [-|](?=\ )
    )\ ?""",
    re.VERBOSE,
)
JSON_LEVEL = re.compile(r'"level": ?"(\w+)"')
SEVERITY = {"T": "info", "D": "info", "I": "info", "W": "warning", "E": "error"} | dict.fromkeys("ACFP", "fatal")


class Line(NamedTuple):
    # Which of the processes that share the log wrote it, where it says.
    speaker: str
    # info, warning, error, fatal, or nothing.
    level: str
    message: str


def lines_of(content: bytes) -> list[str]:
    plain = without_secrets(ESCAPE.sub(b"", content.replace(b"\0", b"")))
    return [line.decode(errors="replace").rstrip() for line in plain.splitlines() if line.strip()]


def parse(line: str) -> Line:
    speaker, level, at = "", "", 0
    while piece := PREFIX_PIECE.match(line, at):
        speaker += piece["speaker"] or ""
        level = level or piece["level"] or piece["bracketed"] or piece["letter"] or ""
        at = piece.end()
    if line.startswith("{", at) and (field := JSON_LEVEL.search(line)):
        level = field[1]
    return Line(speaker, SEVERITY.get(level[:1].upper(), ""), line[at:])


def shortened(line: str) -> str:
    return line if len(line) <= LONGEST_SHOWN else f"{line[:LONGEST_SHOWN]}..."


def last_lines(log: Path, most_bytes: int, since: int = 0) -> list[str]:
    with log.open("rb") as file:
        start = max(since, log.stat().st_size - most_bytes)
        file.seek(start)
        lines = lines_of(file.read(most_bytes))
    # A line that was cut may start with the end of a secret.
    return lines[1:] if start > since else lines

"""Finds the lines that hold certain words, in a log of hundreds of megabytes."""

from __future__ import annotations

import mmap
import re
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from job.log_text import lines_of

BLOCK_BYTES = 2**20
LINE_BYTES = 4096
DIGITS = b"0123456789"
LINE_END = re.compile(rb"[\r\n]")


class Block(NamedTuple):
    start: int
    end: int
    words: list[bytes]
    # Its lines with those words all came earlier too, with other numbers.
    repeats: bool


class LogIndex:
    """A log repeats few lines with many numbers, so one pass over its distinct lines shows where each word can be."""

    def __init__(self, content: mmap.mmap, words: Sequence[bytes], deadline: float) -> None:
        self.content, self.deadline = content, deadline
        self.blocks: list[Block] = []
        earlier: set[bytes] = set()
        start = 0
        while start < len(content):
            if self.is_skipped(start):
                start = len(content) - BLOCK_BYTES
            line_end = LINE_END.search(content, start + BLOCK_BYTES, start + BLOCK_BYTES + LINE_BYTES)
            end = line_end.end() if line_end else min(start + BLOCK_BYTES, len(content))
            shapes = set(content[start:end].translate(None, DIGITS + b"\0").splitlines())
            text = b"\n" + b"\n".join(shapes)
            if found := [word for word in words if word.translate(None, DIGITS) in text]:
                self.blocks.append(Block(start, end, found, shapes <= earlier))
                earlier = shapes
            start = end

    def is_skipped(self, at: int) -> bool:
        """Past the deadline, only the end of the log is read."""
        return at < len(self.content) - 2 * BLOCK_BYTES and time.monotonic() > self.deadline

    def last(self, words: Sequence[bytes]) -> int:
        """The offset of the last of these words, or -1."""
        for start, end, found, _ in reversed(self.blocks):
            if (at := max((self.content.rfind(word, start, end) for word in words if word in found), default=-1)) >= 0:
                return at
        return -1

    def starts(self, block: Block, words: Sequence[bytes]) -> list[int]:
        content, starts = self.content, set()
        for word in set(words).intersection(block.words):
            at = content.find(word, max(block.start - 1, 0), block.end)
            while at >= 0:
                low = max(0, at - LINE_BYTES // 2)
                starts.add(max(low, content.rfind(b"\n", low, at + 1) + 1, content.rfind(b"\r", low, at) + 1))
                line_end = LINE_END.search(content, at + 1, at + LINE_BYTES // 2)
                at = content.find(word, line_end.start() if line_end else at + LINE_BYTES // 2, block.end)
        # A word that starts with a line break may also start the log.
        return sorted(starts | {0} if block.start == 0 else starts)

    def lines_with(
        self, words: Sequence[bytes], with_repeats: bool = False, anew: int = -1
    ) -> Iterator[tuple[int, str]]:
        """Each with its offset. Repeats are lines that differ only in their numbers from one just before.

        A line after the offset `anew` repeats none before it.
        """
        for block in self.blocks:
            seen: set[tuple[bytes, bool]] = set()
            is_fresh = with_repeats or block.start - BLOCK_BYTES <= anew < block.end
            if (block.repeats and not is_fresh) or self.is_skipped(block.start):
                continue
            for start in self.starts(block, words):
                line = LINE_END.split(self.content[start : start + LINE_BYTES], maxsplit=1)[0]
                shape = (line if with_repeats else line.translate(None, DIGITS), start > anew)
                # Every traceback opens with the same words.
                if shape not in seen or b"Traceback" in line:
                    seen.add(shape)
                    yield from ((start, text) for text in lines_of(line))
                if self.is_skipped(start):
                    break

    def before(self, at: int) -> list[str]:
        """A line that was cut is left out, here and below, as it may hold part of a secret."""
        return lines_of(self.content[max(0, at - LINE_BYTES) : at])[at > LINE_BYTES :]

    def after(self, at: int, size: int = LINE_BYTES) -> list[str]:
        lines = lines_of(self.content[at : at + size])
        return lines[:-1] if at + size < len(self.content) and len(lines) > 1 else lines

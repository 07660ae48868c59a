"""Finds the line of a log that best explains a failure. It knows Python, loggers and hardware, but no engine."""

from __future__ import annotations

import mmap
import re
import time
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from job.log_index import LogIndex
from job.log_text import Line, parse, shortened


class Weight(IntEnum):
    """How well a line explains a failure. Of two with the same weight, the first is the cause."""

    # It only says that something else failed.
    ECHO = 1
    # An exception after which the process went on loading or serving.
    SURVIVED = 2
    # A line with no level that reads like an error.
    MENTIONED = 3
    # A peer went away, so the cause is in the peer's log.
    SYMPTOM = 4
    LOGGED = 5
    # An exception that is often harmless, but is the last thing that the process did before it ended.
    LAST_WORDS = 6
    RAISED = 7
    # The log itself says that this one ended the process.
    FATAL = 8
    NODE = 9


class Finding(NamedTuple):
    weight: Weight
    message: str
    # The lines around it.
    context: list[str]


def any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# A log can hold hundreds of megabytes, so only the lines with one of these words are read.
NODE_WORDS = b"ECC|No space left|fallen off|Node failure on|GPU is lost|uncorrectable NVLink".split(b"|")
ERROR_WORDS = (
    b"Traceback|rror|ERR|xception|atal|FATAL|CRITICAL|\nE|\nF|[E|[F|[emerg|oom-kill|oom_kill|panicked|what():|"
    b"already in use|ut of memory|ation fault|not found|No such file|No module named|Failed to|access fault"
).split(b"|")
# What a server says when it has got further, with loading or with a request.
MILESTONES = (
    b'startup complete|100%|Load weight|Loading weights|Loading model|completions HTTP/1.1" 200|Decode batch|'
    b"Prefill batch|Registered endpoint"
).split(b"|")

NODE_TROUBLE = any_of(
    r"(uncorrectable|uncorrected|double.bit) ECC|ECC ?(uncorrectable|NotCorrectable)|uncorrectable NVLink",
    r"fallen off the bus|GPU is lost|Node failure on|(?P<disk>No space left on device)",
)
NONE_BEFORE = any_of(r"(?<![\w:.])(?<!gpu )(?<!device )(0|no|zero|without) (\w+ ){0,2}$")
NONE_AFTER = any_of(r"^[\w ()]{0,30}[:=] *(0|N/A|none|false)\b(?![.:]\d)|^( errors?)?( count)? +0$")
USERS_TEXT = any_of(r"\b(prompts?|text|content|messages|inputs?|question|answer|outputs?)\\?['\"]?( ?[:=]| ['\"])")
COMPLAINT = any_of(r"error|exception|fail|fatal")

TRACEBACK = "Traceback (most recent call last)"
END_OF_TRACEBACK = re.compile(r"[A-Za-z_][\w.]*(: |$)")
EXCEPTION = re.compile(r"([A-Za-z_][\w.]*)?(Error|Exception)(: |$)|torch\.\w+Error")
# What is wrong comes on the next lines.
UNFINISHED = re.compile(r":$|validation errors? for \w+$")
CHAINED = any_of(r"^During handling of the above|^The above exception was")
CRASH = any_of(
    r"^\s*what\(\):|panicked at|^Fatal Python error|Segmentation fault|^[\w./ -]+: error: |^error: ",
    r"address already in use|out of memory|oom.kill|(CUDA|HIP|NCCL) error|Memory access fault by GPU",
    r"command not found$|^(env|\S*bash|\S*python[\d.]*): .*(No such file|No module named)",
)
ENDS_THE_PROCESS = any_of(r"hit an exception|failed to start|(?<!non-)(?<!not )fatal|^Process \S+:$|what\(\):|oom.kill")
READS_AS_ERROR = re.compile(r"Failed to |Error\b")
EXCUSED = any_of(r"\bignor(e|ed|ing)\b|optional|fall(ing|s)? ?back|skipping|will not be|retrying|continuing")
IMPORT = any_of(r"^(ImportError|ModuleNotFoundError)|(failed to|could not|cannot|unable to) import|No module named")
ECHO = any_of(
    r"root cause|(see|check) .{0,40}(above|stack ?trace)|died unexpectedly|EngineDeadError|Task exit code",
    r"^(KeyboardInterrupt|SystemExit|EOFError|\S*CancelledError|RuntimeError: cancelled)\b",
    r"(hit an exception|failed to start|encountered a fatal error)[.:]?$",
    r"^(srun|slurmstepd\S*): error: (?!.*(oom.kill|out of memory|pyxis|execve))",
)
SYMPTOM = any_of(
    r"connection (was )?(closed|reset|refused|aborted)|broken pipe|closed by (remote )?peer|remote process exited",
    r"ncclRemoteError|collective operation timeout|RPC call to \w+ timed out|failed to recv, got 0 bytes",
    r"clients joined|server ?disconnected",
)
ORDINARY = re.compile(r"\bINFO\b|^\[\d{4}-\d\d-\d\d [^\]]*\] (?!.*(?i:sigquit|kill|exception|error|fail))")

TRACEBACK_BYTES = 64 * 1024


def is_node_trouble(line: Line) -> bool:
    """Not so a prompt, a counter at zero, or the source line of a traceback."""
    found = NODE_TROUBLE.search(line.message)
    if not found or line.level == "info" or (found["disk"] and line.level == "warning"):
        return False
    before, after = line.message[: found.start()], line.message[found.end() :]
    if NONE_BEFORE.search(before) or NONE_AFTER.search(after) or USERS_TEXT.search(before):
        return False
    unquoted, *quoted = re.split("['\"`]", before)
    return not quoted or (not before.startswith("  ") and bool(COMPLAINT.search(unquoted) or line.level == "error"))


class Search:
    def __init__(self, log: LogIndex, has_ended: bool) -> None:
        self.log, self.has_ended = log, has_ended
        self.last_milestone = log.last(MILESTONES)
        # What the tracebacks so far ended in, which is not to be judged again without its heading.
        self.raised: set[str] = set()
        # A logger repeats one prefix on all the lines of a traceback, and an exception's message can have several.
        self.prefix: str | None = None
        self.heading = Line("", "", "")
        self.excused: tuple[int, str] | None = None

    def finding(self, weight: Weight, at: int, message: str) -> Finding:
        lines = self.log.before(at) + self.log.after(at, TRACEBACK_BYTES)
        index = next((index for index, line in enumerate(lines) if message in line), 0)
        context = [shortened(line) for line in lines[max(0, index - 6) : index + 4]]
        if UNFINISHED.search(message):
            message = " ".join([message, *(parse(line).message.strip() for line in lines[index + 1 : index + 3])])
        return Finding(weight, shortened(message.strip()), context)

    def node_trouble(self) -> Finding | None:
        for at, text in self.log.lines_with(NODE_WORDS, with_repeats=True):
            if is_node_trouble(line := parse(text)):
                return self.finding(Weight.NODE, at, line.message)
        return None

    def weigh_traceback(self, at: int, text: str) -> tuple[Weight | None, str]:
        opening = parse(text)
        self.prefix = text.removesuffix(opening.message) if re.search(r"\d\d:\d\d", text) else None
        previous = [line for line in map(parse, self.log.before(at)[-8:]) if line.speaker == opening.speaker][-1:]
        if not (previous and CHAINED.search(previous[0].message)):
            self.heading = previous[0] if previous and opening.message.startswith(TRACEBACK) else opening
        # PyTorch names the rank only on an exception that nothing caught.
        heading = opening._replace(message="fatal") if "[rank" in opening.speaker else self.heading
        rest = self.log.after(at, TRACEBACK_BYTES)[1:]
        for index, line in enumerate(map(parse, rest)):
            if (line.speaker, line.level) in ((opening.speaker, opening.level), (opening.speaker, "")) and (
                END_OF_TRACEBACK.match(line.message)
            ):
                self.raised.add(line.message)
                if opening.level in ("info", "warning") or heading.message.startswith("Exception ignored"):
                    return None, ""
                return self.weigh(at, line.message, heading, rest[index + 1 :]), line.message
        return None, ""

    def weigh(self, at: int, message: str, heading: Line, following: list[str]) -> Weight | None:
        """Of an exception or a crash."""
        if ECHO.search(message):
            return Weight.ECHO
        if SYMPTOM.search(message):
            return Weight.SURVIVED if at < self.last_milestone else Weight.SYMPTOM
        is_excused = heading.message != message and EXCUSED.search(heading.message)
        if ENDS_THE_PROCESS.search(heading.message) and heading.level not in ("info", "warning") and not is_excused:
            return Weight.FATAL
        # The line above a traceback may have nothing to do with it, so what follows decides.
        is_optional = is_excused or IMPORT.search(message)
        went_on = at < self.last_milestone or any(map(ORDINARY.search, following))
        if went_on and (is_optional or heading.level == "warning"):
            self.excused = (at, message)
            return None
        if is_optional:
            return Weight.LAST_WORDS if self.has_ended else None
        return Weight.SURVIVED if at < self.last_milestone else Weight.RAISED

    def weigh_line(self, at: int, text: str) -> tuple[Weight | None, str]:
        if TRACEBACK in text:
            return self.weigh_traceback(at, text)
        _, level, message = line = parse(text)
        if level in ("info", "warning") or message in self.raised or CHAINED.search(message):
            return None, ""
        crash = CRASH.search(message)
        is_source = message.startswith(" ") and "what():" not in message
        is_crash = crash and not USERS_TEXT.search(message[: crash.start()]) and not re.search(r"Warning: ", message)
        if EXCEPTION.match(message) or level == "fatal" or (is_crash and not is_source and not EXCUSED.search(message)):
            return self.weigh(at, message, line, self.log.after(at)[1:]), message
        if not (level or READS_AS_ERROR.match(message)) or is_source or at < self.last_milestone:
            return None, ""
        is_heading = TRACEBACK in "".join(self.log.after(at)[1:2])
        if is_heading or text.removesuffix(message) == self.prefix or EXCUSED.search(message) or IMPORT.search(message):
            return None, ""
        if ECHO.search(message):
            return Weight.ECHO, message
        if SYMPTOM.search(message):
            return Weight.SYMPTOM, message
        return Weight.LOGGED if level else Weight.MENTIONED, message

    def first_error(self) -> Finding | None:
        best: tuple[Weight, int, str] | None = None
        for at, text in self.log.lines_with(ERROR_WORDS, anew=self.last_milestone):
            weight, message = self.weigh_line(at, text)
            # There is a cause further up, so what looked harmless was not.
            if weight == Weight.ECHO and self.excused and "root cause" in message:
                weight, (at, message) = Weight.LAST_WORDS, self.excused
            if weight and (not best or weight > best[0]):
                best = (weight, at, message)
            if weight == Weight.FATAL:
                break
        return self.finding(*best) if best and best[0] > Weight.ECHO else None


def first_error(log: Path, seconds: float, has_ended: bool = False, only_node_trouble: bool = False) -> Finding | None:
    """`seconds` bounds the search for node trouble, and again that for other errors."""
    if not log.is_file() or not log.stat().st_size:
        return None
    with log.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        search = Search(LogIndex(content, NODE_WORDS + ERROR_WORDS + MILESTONES, time.monotonic() + seconds), has_ended)
        if (trouble := search.node_trouble()) or only_node_trouble:
            return trouble
        search.log.deadline = time.monotonic() + seconds
        return search.first_error()

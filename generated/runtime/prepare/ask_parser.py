"""Asks an image's own programs about worker commands. ask_parser.py COMMANDS VERDICTS RUNTIME PROJECT

Each program is started as a worker would be, and is stopped as its parser returns. So no release's layout matters.
VERDICTS gets a line for each command as it is judged, since a program that needs a GPU may end this process.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import runpy
import shutil
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NoReturn
from unittest.mock import patch

PATIENCE_SECONDS = 600
Json = dict[str, Any]


class Verdict(BaseException):
    """Not an Exception, which the program might catch."""

    def __init__(self, verdict: str, why: str = "") -> None:
        self.fields = {"verdict": verdict, "why": " ".join(why.split())}


def refuse(_: object, message: str) -> NoReturn:
    raise Verdict("refused", message)


def accept(*_: object) -> NoReturn:
    raise Verdict("accepted")


def give_up(*_: object) -> NoReturn:
    raise Verdict("not checked", f"it parsed nothing in {PATIENCE_SECONDS} seconds")


def accepting_after(parse: Callable[..., Any], own_flags: str | None) -> Callable[..., object]:
    def parse_and_accept(parser: object, args: list[str] | None = None, namespace: object = None) -> object:
        parsed = parse(parser, args, namespace)
        # A library may parse an empty list for its defaults.
        if args is not None and not args:
            return parsed
        if own_flags and (
            unread := [word for word in parsed[1] if word[:2] == "--" and not word.startswith(own_flags)]
        ):
            refuse(parser, f"unrecognized arguments: {' '.join(unread)}")
        accept()

    return parse_and_accept


def intercept(stack: ExitStack, program: Json) -> None:
    last_call = program.get("lastCall", "parse_args")
    if last_call == "click":
        click = importlib.import_module("click")
        invoke = click.Command.invoke

        def invoke_or_accept(command: object, context: object) -> object:
            # A group is invoked before its subcommand's words are parsed.
            return invoke(command, context) if hasattr(command, "list_commands") else accept()

        stack.enter_context(patch.object(click.Command, "invoke", invoke_or_accept))
        stack.enter_context(patch.object(click.UsageError, "show", lambda error: refuse(None, error.format_message())))
    else:
        parser = argparse.ArgumentParser
        judging = accepting_after(getattr(parser, last_call), program.get("ownFlags"))
        stack.enter_context(patch.object(parser, last_call, judging))
        stack.enter_context(patch.object(parser, "error", refuse))


def start(program: Json) -> None:
    if "module" in program:
        runpy.run_module(program["module"], run_name="__main__", alter_sys=True)
        return
    script = shutil.which(program["script"])
    if not script:
        raise Verdict("not checked", f"{program['script']} is not on the PATH")
    with open(script, "rb") as file:
        if b"python" not in file.read(256):
            raise Verdict("not checked", f"{script} is not a Python program")
    runpy.run_path(script, run_name="__main__")


def judge(program: Json, words: list[str], env: dict[str, str]) -> dict[str, str]:
    try:
        with ExitStack() as stack:
            stack.enter_context(patch.dict(os.environ, env, clear=True))
            stack.enter_context(patch.object(sys, "argv", [program.get("module") or program["script"], *words]))
            stack.callback(signal.alarm, 0)
            signal.signal(signal.SIGALRM, give_up)
            signal.alarm(PATIENCE_SECONDS)
            # It may not fit this release, which may not need it.
            with suppress(Exception):
                exec(program.get("withoutGpu", ""), {})
            intercept(stack, program)
            start(program)
            raise Verdict("not checked", "it ended without parsing its command")
    except Verdict as verdict:
        return verdict.fields
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        return Verdict("not checked", f"{type(error).__name__}: {error}").fields


def main(commands_file: str, verdicts: str, runtime: str, project: str) -> None:
    known = {"logs": str(Path(verdicts).parent), "runtime": runtime, "project": project}
    known.update(address="127.0.0.1", host="localhost", jobId="1", temp="/tmp/benchsmith")

    def spelt(parts: list[Any]) -> str:
        return "".join(part if isinstance(part, str) else known[part["ref"]] for part in parts)

    # As under `python3 -m`.
    sys.path[:] = [os.getcwd(), *(each for each in sys.path if each != str(Path(__file__).resolve().parent))]
    commands = json.loads(Path(commands_file).read_bytes())
    # This process has the variables of the first command's role.
    shared = {name: value for name, value in os.environ.items() if name not in commands[0]["env"]}
    for command in commands:
        env = {**shared, **{name: spelt(value) for name, value in command["env"].items()}}
        env.update(HF_HUB_OFFLINE="1", CUDA_VISIBLE_DEVICES="")
        verdict = judge(command["program"], [spelt(word) for word in command["words"]], env)
        with open(verdicts, "a") as file:
            print(json.dumps(verdict), file=file)
    # A program may have left threads behind.
    sys.stdout.flush()
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])

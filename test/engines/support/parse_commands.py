"""Gives worker commands to an engine's own argument parser. parse_commands.py ENGINE COMMANDS VERDICTS

COMMANDS is a JSON file that lists commands, each as its words. VERDICTS gets a list too: null for each command that
is accepted, and the parser's complaint for each that is not. Both are files, since the engines print as they load.
"""

import contextlib
import io
import json
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

Parse = Callable[[list[str]], object]
Parsers = dict[tuple[str, ...], Parse]


def under_dynamo(add_own_flags: Callable[[ArgumentParser], None], engine: ArgumentParser, abbreviates: bool) -> Parse:
    """As Dynamo's workers do it: Dynamo takes its own flags, and the engine must accept the rest."""
    from dynamo.common.configuration.groups.runtime_args import DynamoRuntimeArgGroup

    dynamo = ArgumentParser(allow_abbrev=abbreviates)
    DynamoRuntimeArgGroup().add_arguments(dynamo)
    add_own_flags(dynamo)
    return lambda words: engine.parse_args(dynamo.parse_known_args(words)[1])


def sglang_parsers() -> Parsers:
    from dynamo.sglang.backend_args import DynamoSGLangArgGroup
    from sglang.srt.server_args import ServerArgs

    parser = ArgumentParser()
    ServerArgs.add_cli_args(parser)
    dynamo = under_dynamo(DynamoSGLangArgGroup().add_arguments, parser, abbreviates=True)
    return {("python3", "-m", "sglang.launch_server"): parser.parse_args, ("python3", "-m", "dynamo.sglang"): dynamo}


def vllm_parsers() -> Parsers:
    from dynamo.vllm.backend_args import DynamoVllmArgGroup
    from vllm.engine.arg_utils import AsyncEngineArgs
    from vllm.entrypoints.openai.cli_args import make_arg_parser
    from vllm.utils.argparse_utils import FlexibleArgumentParser

    # Dynamo runs the engine without vLLM's API server, so that server's flags are unknown there.
    engine = AsyncEngineArgs.add_cli_args(FlexibleArgumentParser())
    dynamo = under_dynamo(DynamoVllmArgGroup().add_arguments, engine, abbreviates=False)
    serve = make_arg_parser(FlexibleArgumentParser())
    return {("vllm", "serve"): serve.parse_args, ("python3", "-m", "dynamo.vllm"): dynamo}


def complaint_about(command: list[str], parsers: Parsers) -> str | None:
    program = next((each for each in parsers if tuple(command[: len(each)]) == each), None)
    if program is None:
        return f"no parser is known for {command[:3]}"
    printed = io.StringIO()
    try:
        with contextlib.redirect_stderr(printed):
            parsers[program](command[len(program) :])
    except SystemExit:
        return printed.getvalue().rpartition("error: ")[2].strip()
    return None


def main(engine: str, commands: str, verdicts: str) -> None:
    parsers = {"sglang": sglang_parsers, "vllm": vllm_parsers}[engine]()
    complaints = [complaint_about(command, parsers) for command in json.loads(Path(commands).read_bytes())]
    Path(verdicts).write_text(json.dumps(complaints))


if __name__ == "__main__":
    main(*sys.argv[1:])

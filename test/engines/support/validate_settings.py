"""Has an engine check its settings as it does at start. validate_settings.py ENGINE SETTINGS VERDICTS

SETTINGS is a JSON file that lists objects, each with `words` and `env`. VERDICTS gets a list too: null for each that is
accepted, and the engine's complaint for each that is not. Nothing is loaded, so a model needs only its config.json.
"""

import json
import os
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

Validate = Callable[[list[str]], object]


def sglang_validator() -> Validate:
    from sglang.srt.server_args import ServerArgs

    parser = ArgumentParser()
    ServerArgs.add_cli_args(parser)
    return lambda words: ServerArgs.from_cli_args(parser.parse_args([*words, "--device", "cpu"])).check_server_args()


def vllm_validator() -> Validate:
    from vllm.engine.arg_utils import AsyncEngineArgs
    from vllm.platforms import current_platform
    from vllm.usage.usage_lib import UsageContext
    from vllm.utils.argparse_utils import FlexibleArgumentParser

    # The CPU build would replace settings that GPUs keep, such as enable-dbo and graphs, before they are checked.
    patch.object(type(current_platform), "check_and_update_config").start()
    patch.object(type(current_platform), "support_static_graph_mode", return_value=True).start()
    # It would load itself again in a second process to look at the model's class.
    patch("vllm.model_executor.models.registry._run_in_subprocess", lambda inspect: inspect()).start()
    parser = AsyncEngineArgs.add_cli_args(FlexibleArgumentParser())
    return lambda words: AsyncEngineArgs.from_cli_args(parser.parse_args(words)).create_engine_config(
        UsageContext.OPENAI_API_SERVER
    )


def complaint_about(validate: Validate, words: list[str], env: dict[str, str]) -> str | None:
    try:
        with patch.dict(os.environ, env):
            validate(words)
    except (Exception, SystemExit) as error:
        return f"{type(error).__name__}: {error}"
    return None


def main(engine: str, settings: str, verdicts: str) -> None:
    validate = {"sglang": sglang_validator, "vllm": vllm_validator}[engine]()
    complaints = [complaint_about(validate, **each) for each in json.loads(Path(settings).read_bytes())]
    Path(verdicts).write_text(json.dumps(complaints))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Whether token counts are possible, since throughput rests on the server's own. `collect` has the same rules.

Each rule is on the totals over a point's successful requests. An official corpus leaves no sizes.json, so its prompts
are not held to the trace, and only a gross miscount of its answers fails.
"""

from collections.abc import Iterator

from command import JsonObject
from records import Record, total

# Decoding random tokens and encoding them again does not always give the same count.
LENGTH_TOLERANCE = 0.1
# Some chat templates bring a long system prompt of their own.
TEMPLATE_TOKENS = 1024
TEMPLATE_TOKENS_PER_TURN = 32
# A token has a byte of text, or else a chunk to itself. The margin is for special tokens that get neither.
STREAM_MARGIN = 4
# AIPerf gives sizes in KB.
KB = 1024


def shortest_answer(osl: int, ratio: float) -> int:
    return int(osl * ratio * (1 - LENGTH_TOLERANCE))


def stream_causes(tokens: float, text_bytes: float, chunks: float) -> Iterator[str]:
    if tokens > STREAM_MARGIN * (text_bytes + chunks):
        yield f"The server counted {tokens:.0f} output tokens in only {text_bytes:.0f} bytes, which cannot hold them."


def fixed_causes(result: JsonObject, isl: int, osl: int, ratio: float) -> Iterator[str]:
    completed, tokens = result["completed"], result["total_output_tokens"]
    answer = tokens / completed
    if answer > osl * (1 + LENGTH_TOLERANCE) + 1:
        yield f"Answers averaged {answer:.0f} tokens, over the {osl} asked for. The server ignores the limit."
    if tokens < shortest_answer(osl, ratio) * (completed - result.get("cut_short", 0)):
        yield f"Answers averaged {answer:.0f} tokens instead of {int(osl * ratio)} to {osl}."
    shortest, mean = int(isl * ratio), result.get("total_input_tokens", 0) / completed
    if not shortest * (1 - LENGTH_TOLERANCE) <= mean <= isl * (1 + LENGTH_TOLERANCE):
        yield f"Prompts averaged {mean:.0f} tokens instead of {shortest} to {isl}. Check the model's tokenizer."
    if "text_bytes" in result:
        yield from stream_causes(tokens, result["text_bytes"], result.get("chunks_received", 0))


def prompt_causes(records: list[Record], sizes: JsonObject) -> Iterator[str]:
    # Records with neither figure say nothing of their prompts.
    uncounted = sum(
        each.value("input_sequence_length") == 0
        or (each.value("input_sequence_length") is None and each.value("http_req_data_sent") is not None)
        for each in records
    )
    if uncounted > len(records) * LENGTH_TOLERANCE:
        yield f"The server counted no prompt tokens in {uncounted} of {len(records)} requests."
    # An image or a sound behind a link has tokens, but no bytes.
    texts = [
        each
        for each in records
        if each.value("http_req_data_sent") and not (each.value("num_images") or each.value("audio_duration"))
    ]
    tokens, sent = total(texts, "input_sequence_length"), total(texts, "http_req_data_sent") * KB
    if tokens > most_with_template(sent, texts):
        yield f"The server counted {tokens:.0f} prompt tokens in only {sent:.0f} bytes, which cannot hold them."
    if "least_prompt_tokens" in sizes:
        tokens, least = total(records, "input_sequence_length"), sizes["least_prompt_tokens"]
        if not least * (1 - LENGTH_TOLERANCE) <= tokens <= most_with_template(sizes["most_prompt_tokens"], records):
            yield f"The server counted {tokens:.0f} prompt tokens where the trace has {least}. Check the tokenizer."


def most_with_template(tokens: float, records: list[Record]) -> float:
    turns: int = sum(each.metadata.get("turn_index") or 0 for each in records)
    return tokens * (1 + LENGTH_TOLERANCE) + TEMPLATE_TOKENS * len(records) + TEMPLATE_TOKENS_PER_TURN * turns


def answer_causes(records: list[Record], sizes: JsonObject) -> Iterator[str]:
    limited = [each for each in records if (each.value("osl_mismatch_diff_pct") or 0) > -100]
    made = total(limited, "output_sequence_length")
    asked = sum(
        (each.value("output_sequence_length") or 0) / (1 + (each.value("osl_mismatch_diff_pct") or 0) / 100)
        for each in limited
    )
    if made > asked * (1 + LENGTH_TOLERANCE) + len(limited):
        yield f"Answers had {made:.0f} tokens, over the {asked:.0f} asked for. The server ignores the limit."
    # Where the text was not kept, the whole response bounds it.
    received = total(records, "http_req_data_received") * KB
    if "text_bytes" in sizes or received:
        tokens, chunks = total(records, "output_sequence_length"), total(records, "http_req_chunks_received")
        yield from stream_causes(tokens, sizes.get("text_bytes", received), chunks)


def replay_causes(succeeded: list[Record], sizes: JsonObject) -> list[str]:
    return [*prompt_causes(succeeded, sizes), *answer_causes(succeeded, sizes)]

/** Whether token counts are possible. The client scripts hold the job to the same rules. */
import { sum } from '../dsl/data.js';
import type { Replay, RequestRecord } from './agentic/records.js';
import type { RawResult } from './fixed-seq.js';
import type { Lengths } from './runs/run.js';

/** Decoding random tokens and encoding them again does not always give the same count. */
const tolerance = 0.1;
/** Some chat templates bring a long system prompt of their own. */
const template = { tokens: 1024, perTurn: 32 };
/** A token has a byte of text, or else a chunk to itself. The margin is for special tokens that get neither. */
const streamMargin = 4;
/** AIPerf gives sizes in KB. */
const kb = 1024;

const { round, trunc } = Math;

function streamFailure(tokens: number, bytes: number, chunks = 0): string | undefined {
  if (tokens <= streamMargin * (bytes + chunks)) return undefined;
  return `The server counted ${tokens} output tokens in only ${round(bytes)} bytes, which cannot hold them.`;
}

/** For a result in which some requests completed. */
export function fixedCountFailure(raw: RawResult, { isl, osl, rangeRatio }: Lengths): string | undefined {
  const { completed = 0, cut_short: cut = 0, total_input_tokens: input = 0, total_output_tokens: output = 0 } = raw;
  const [prompt, answer, shortest] = [input / completed, output / completed, trunc(isl * rangeRatio)];
  if (answer > osl * (1 + tolerance) + 1) return `Answers averaged ${round(answer)} tokens, over the ${osl} asked for.`;
  if (output < trunc(osl * rangeRatio * (1 - tolerance)) * (completed - cut)) {
    return `Answers averaged ${round(answer)} tokens instead of ${trunc(osl * rangeRatio)} to ${osl}.`;
  }
  if (prompt < shortest * (1 - tolerance) || prompt > isl * (1 + tolerance)) {
    return `Prompts averaged ${round(prompt)} tokens instead of ${shortest} to ${isl}.`;
  }
  return raw.text_bytes === undefined ? undefined : streamFailure(output, raw.text_bytes, raw.chunks_received);
}

const total = (records: readonly RequestRecord[], metric: keyof RequestRecord['metrics']): number =>
  sum(records.map(({ metrics }) => metrics[metric] ?? 0));

function mostWithTemplate(tokens: number, records: readonly RequestRecord[]): number {
  const turns = sum(records.map(({ metadata }) => metadata.turn_index ?? 0));
  return tokens * (1 + tolerance) + template.tokens * records.length + template.perTurn * turns;
}

function promptFailure({ records, sizes }: Replay): string | undefined {
  // Records with neither figure say nothing of their prompts.
  const uncounted = records.filter(({ metrics: { input_sequence_length: tokens, http_req_data_sent: sent } }) =>
    tokens === undefined ? sent !== undefined : tokens === 0,
  ).length;
  if (uncounted > records.length * tolerance) {
    return `The server counted no prompt tokens in ${uncounted} of ${records.length} requests.`;
  }
  // An image or a sound behind a link has tokens, but no bytes.
  const texts = records.filter(({ metrics: m }) => m.http_req_data_sent && !m.num_images && !m.audio_duration);
  const [inTexts, sent] = [total(texts, 'input_sequence_length'), total(texts, 'http_req_data_sent') * kb];
  if (inTexts > mostWithTemplate(sent, texts)) {
    return `The server counted ${inTexts} prompt tokens in only ${round(sent)} bytes, which cannot hold them.`;
  }
  const { least_prompt_tokens: least = 0, most_prompt_tokens: most = Infinity } = sizes;
  const tokens = total(records, 'input_sequence_length');
  if (tokens >= least * (1 - tolerance) && tokens <= mostWithTemplate(most, records)) return undefined;
  return `The server counted ${tokens} prompt tokens where the trace has ${least}. Check the tokenizer.`;
}

function answerFailure({ records, sizes }: Replay): string | undefined {
  const excess = ({ metrics }: RequestRecord): number => (metrics.osl_mismatch_diff_pct ?? 0) / 100;
  const limited = records.filter((record) => excess(record) > -1);
  const made = total(limited, 'output_sequence_length');
  const asked = sum(limited.map((record) => (record.metrics.output_sequence_length ?? 0) / (1 + excess(record))));
  if (made > asked * (1 + tolerance) + limited.length) {
    return `Answers had ${made} tokens, over the ${round(asked)} asked for. The server ignores the limit.`;
  }
  // Where the text was not kept, the whole response bounds it.
  const bytes = sizes.text_bytes ?? (total(records, 'http_req_data_received') * kb || Infinity);
  return streamFailure(total(records, 'output_sequence_length'), bytes, total(records, 'http_req_chunks_received'));
}

export function replayCountFailure(replay: Replay): string | undefined {
  return promptFailure(replay) ?? answerFailure(replay);
}

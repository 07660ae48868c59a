import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { jsonLines } from '../../results/support/files.js';
import { sandbox } from '../../support/sandbox.js';
import { hasPython, python, runtime } from '../job/python.js';

const sent = (conversation_id: string, turn_index: number, error?: object) => ({
  metadata: { conversation_id, turn_index, benchmark_phase: 'profiling' },
  error,
});

async function sizesOf(trace: string, files: Record<string, string> = {}) {
  const records = jsonLines([sent('a', 0), sent('a', 1), sent('a', 1, { message: 'refused' })]);
  const cwd = sandbox({ 'profile_export.jsonl': records, trace, ...files });
  const { exitCode, stderr } = await python([join(runtime, 'client/sizes.py'), '.', 'trace'], { cwd });
  expect([exitCode, existsSync(join(cwd, 'outputs.json'))], stderr).toEqual([0, false]);
  return JSON.parse(readFileSync(join(cwd, 'sizes.json'), 'utf8'));
}

describe.runIf(hasPython)('sizes.py', () => {
  const turn = (input_length: number, more = {}) => ({ session_id: 'a', input_length, output_length: 10, ...more });

  test("counts the answers' bytes, and drops their text", async () => {
    const data = [{ response_text: 'aé語' }, { response_text: null }];
    expect(await sizesOf('', { 'outputs.json': JSON.stringify({ data }) })).toEqual({ text_bytes: 6 });
  });

  test.each([
    ['turns that carry those before', `\uFEFF${jsonLines([turn(100), turn(40)])}`, 240, 270],
    ['turns that name their blocks', jsonLines([100, 140].map((n) => turn(n, { hash_ids: [1] }))), 240, 370],
    ['requests with no session', jsonLines([30, 50].map((n) => turn(n, { session_id: undefined }))), 60, 100],
  ])('bounds the prompts of %s', async (_, trace, least_prompt_tokens, most_prompt_tokens) => {
    expect(await sizesOf(trace)).toEqual({ least_prompt_tokens, most_prompt_tokens });
  });

  test.each([
    ['its own text', jsonLines([turn(100), { session_id: 'a', text_input: 'hello' }])],
    ['another format', jsonLines([turn(100, { chat_id: 1 }), turn(100, { chat_id: 2 })])],
    ['CSV', 'Timestamp,Request tokens\n1,100\n'],
    ['other sessions', jsonLines([turn(100, { session_id: 'b' })])],
  ])('sets no bounds for a trace with %s', async (_, trace) => {
    expect(await sizesOf(trace)).toEqual({});
  });
});

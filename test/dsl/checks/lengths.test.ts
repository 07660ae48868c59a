import { cluster } from 'benchsmith';
import { expect, test } from 'vitest';
import { cases, diagnose, model, mtp, pair, sglang, trtllm, verdicts, vllm } from './support.js';

const fullLength = sglang.fixedSeq(8192, 1024, { rangeRatio: 1 });
const short = sglang.fixedSeq(1024, 1024);

cases(
  ['a context below ISL + OSL', 'error context-too-short', vllm.context(9215), vllm.context(9216)],
  [
    'the same through an abbreviation',
    'error context-too-short',
    sglang.flags({ context_len: '9000' }),
    sglang.flags({ context_len: '9300' }),
  ],
  [
    "the model's own context",
    'error context-too-short',
    trtllm.model({ ...model, maxContext: 8192 }).flags({ max_seq_len: undefined }),
    trtllm.model({ ...model, maxContext: 9216 }).flags({ max_seq_len: undefined }),
  ],
  [
    'a prefill context below ISL',
    'error context-too-short',
    trtllm.disagg(pair).flags('prefill', { max_seq_len: 8191 }),
    trtllm.disagg(pair).flags('prefill', { max_seq_len: 8200 }),
  ],
  [
    'no room for draft slots',
    'warning tight-context',
    sglang.speculate(mtp).context(9218),
    sglang.speculate(mtp).context(9220),
  ],
  [
    'no room for a tree of drafts',
    'warning tight-context',
    sglang.speculate(mtp).flags({ 'speculative-eagle-topk': 4 }).context(9220),
    vllm.speculate(mtp).context(9217),
  ],
  ['a context that is exactly full', 'warning tight-context', sglang.context(9216), sglang.context(9217)],
  [
    'a tight prefill before a roomy decode',
    'warning prefill-context',
    sglang.disagg(pair).context(9217).flags('decode', { 'context-length': undefined }),
    sglang.disagg(pair).flags('decode', { 'context-length': undefined }),
  ],
  [
    'an eval on servers with a small context',
    'warning eval-context',
    short.eval('gsm8k', { afterThroughput: true }),
    short.eval('gsm8k'),
  ],
);

test("the flagship's 9217 tokens with MTP are a warning at ratio 0.8, and an error that no waiver lifts at 1", () => {
  const flagship = (rangeRatio) =>
    cluster('mi355x')
      .disagg(pair)
      .fixedSeq(8192, 1024, { rangeRatio })
      .conc(64)
      .speculate(mtp)
      .waive('tight-context', 'ran clean');
  const tight = (ratio) => diagnose(flagship(ratio)).filter(({ code }) => code === 'tight-context');
  expect(tight(0.8)).toMatchObject([{ severity: 'warning', waived: 'ran clean' }]);
  expect(tight(1)).toMatchObject([{ severity: 'error', waived: undefined }]);
  expect(tight(1)[0].message).toMatchInlineSnapshot(
    `"ISL 8192 + OSL 1024 + 3 draft slots is 9219 tokens, in a context of 9217. At range ratio 1, SGLang refuses every request. Raise the context to 9472."`,
  );
});

test('without speculation, full-length requests fit one token of margin', () => {
  expect(verdicts(fullLength.context(9217))).toEqual(['warning nonstandard-workload']);
});

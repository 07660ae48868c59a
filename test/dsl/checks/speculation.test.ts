import { cases, model, mtp, pair, sglang, trtllm, vllm } from './support.js';

const measured = { ...model, acceptance: { mtp: { thinking: [1.8, 2.3], plain: [1.9, 2.6] } } };
const simulating = (base) => base.model(measured).speculate({ ...mtp, simulateAcceptance: true });
const after = { afterThroughput: true };
const decodeOnly = sglang.disagg(pair).speculate({ ...mtp, roles: ['decode'] });
const replay = sglang.model(measured).speculate(mtp).agentic();
const raw = { chatTemplate: false };
const dotted = vllm
  .model(measured)
  .waive('lost-json', 'tested apart')
  .flags({ 'speculative-config.method': 'mtp', 'speculative-config.num_speculative_tokens': 2 });
const fake = sglang.flags({ 'ep-dispatch-algorithm': 'fake' });

cases(
  [
    'steps with no algorithm',
    'error speculation-off',
    sglang.flags({ 'speculative-num-steps': 2 }),
    sglang.flags({ 'speculative-num-steps': 2, 'speculative-algo': 'EAGLE' }),
  ],
  [
    'speculation whose flag was removed',
    'error speculation-off',
    vllm.speculate(mtp).flags({ 'speculative-config': undefined }),
    vllm.speculate(mtp),
  ],
  [
    'raw prompts under an abbreviated flag',
    'error speculation-without-template',
    sglang.flags({ 'speculative-algo': 'EAGLE' }).fixedSeq(8192, 1024, raw),
    sglang.fixedSeq(8192, 1024, raw),
  ],
  [
    'raw prompts, unless the server applies the template',
    'error speculation-without-template',
    vllm.speculate(mtp).fixedSeq(8192, 1024, raw),
    vllm.speculate(mtp).fixedSeq(8192, 1024, { ...raw, backend: 'openai-chat' }),
  ],
  ['SGLang on decode alone', 'warning decode-only-speculation', decodeOnly, vllm.disagg(pair).speculate(mtp)],
  [
    'the same with MoRI',
    'error decode-only-speculation',
    decodeOnly.transfer('mori'),
    sglang.disagg(pair).speculate(mtp).transfer('mori'),
  ],
  ...Object.entries({ sglang, vllm, trtllm }).map(([engine, base]) => [
    `an eval after simulated acceptance in ${engine}`,
    'error simulated-eval',
    simulating(base).eval('gsm8k', after),
    simulating(base).eval('gsm8k'),
  ]),
  [
    "simulated acceptance in the job's variables, which an eval job keeps",
    'error simulated-eval',
    replay.jobEnv({ SGLANG_SIMULATE_ACC_LEN: 2.3 }).eval('gsm8k'),
    replay.env({ SGLANG_SIMULATE_ACC_LEN: 2.3 }).eval('gsm8k'),
  ],
  [
    'simulated acceptance in a dotted flag, which an eval job keeps',
    'error simulated-eval',
    dotted
      .flags({
        'speculative-config.rejection_sample_method': 'synthetic',
        'speculative-config.synthetic_acceptance_length': 2.3,
      })
      .eval('gsm8k'),
    dotted.eval('gsm8k'),
  ],
  ['an eval after fake expert routing', 'error simulated-eval', fake.eval('gsm8k', after), fake.eval('gsm8k')],
  [
    "the other thinking mode's acceptance",
    'error acceptance-not-golden',
    replay.env({ SGLANG_SIMULATE_ACC_LEN: 2.6 }),
    replay.agentic({ thinking: false }).env({ SGLANG_SIMULATE_ACC_LEN: 2.6 }),
  ],
  [
    'an acceptance with nothing to compare it with',
    'warning acceptance-not-golden',
    sglang.speculate(mtp).env({ SGLANG_SIMULATE_ACC_LEN: 2.6 }),
    sglang.speculate(mtp).env({ SGLANG_SIMULATE_ACC_LEN: -1 }),
  ],
);

import { expect, test } from 'vitest';
import { resolve } from '../../../dsl/resolve/resolve.js';
import { render } from '../../../generators/index.js';
import { cases, pair, sglang, trtllm, vllm } from './support.js';

const under = (benchmark, dynamo) => benchmark.frontend('dynamo', { dynamo });
const sglangAt = (version) => sglang.image(`lmsysorg/sglang:v${version}`);
const publishing = trtllm.engine('trtllm', { publish_metrics: true });

cases(
  [
    'vLLM roles on a release that cannot tell them apart',
    'error dynamo-release',
    under(vllm.disagg(pair), { version: '0.9.1' }),
    under(vllm.disagg(pair), { version: '1.1.0' }),
  ],
  [
    'an SGLang that moved what Dynamo imports',
    'error dynamo-release',
    under(sglangAt('0.5.21'), { version: '1.4.2' }),
    [{ version: '1.5.0' }, { install: false }].map((each, at) => under(sglangAt('0.5.21'), each).name(`b${at}`)),
  ],
  [
    'an early build of Dynamo that may not follow it yet',
    'warning dynamo-release',
    under(sglangAt('0.5.19'), { version: '1.5.0rc1' }),
    under(sglangAt('0.5.18'), { version: '1.5.0rc1' }),
  ],
  [
    "an import that leaves the release to the site's srtctl",
    'warning dynamo-release',
    under(sglangAt('0.5.12')).bare().flags({ 'disable-radix-cache': true }),
    under(sglangAt('0.5.9')).bare().flags({ 'disable-radix-cache': true }),
  ],
  ['an SGLang too old for the default', 'error dynamo-release', under(sglangAt('0.5.9')), under(sglangAt('0.5.10'))],
  [
    'a vLLM that moved what Dynamo imports',
    'error dynamo-release',
    under(vllm.image('vllm/vllm-openai:v0.32.0'), { version: '1.6.1' }),
    under(vllm.image('vllm/vllm-openai:v0.31.0'), { version: '1.6.1' }),
  ],
  [
    'metrics on a release without the flag',
    'error dynamo-release',
    under(publishing, { version: '1.5.1' }),
    [{ version: '1.6.0' }, { version: '1.10.0' }, { install: false }].map((each, at) =>
      under(publishing, each).name(`b${at}`),
    ),
  ],
  [
    'raw services that leave NATS out',
    'error dynamo-release',
    under(sglang, { version: '1.2.1' }).srt({ services: [] }),
    [
      under(sglang, { version: '1.2.1', nats: false }).srt({ services: [{ name: 'nats', type: 'nats' }] }),
      under(trtllm).srt({ dynamo: { source: { pypi: '1.6.0' } } }),
    ],
  ],
  [
    'no NATS for a release that needs it',
    'error dynamo-release',
    under(sglang, { version: '1.2.1', nats: false }),
    under(sglang, { version: '1.2.1', nats: false, eventPlane: 'zmq' }),
  ],
);

test.each([
  [undefined, { installs: '1.3.1', nats: false, publishes: false }],
  [{ version: '1.2.1' }, { installs: '1.2.1', nats: true, publishes: false }],
  [
    { version: '1.2.1', eventPlane: 'zmq' },
    { installs: '1.2.1', nats: false, publishes: false },
  ],
  [{ version: '1.6.1' }, { installs: '1.6.1', nats: false, publishes: true }],
  [{ install: false }, { installs: undefined, nats: true, publishes: false }],
])('script and recipe both start what Dynamo %o needs', (dynamo, expected) => {
  const [script, recipe] = render(resolve(under(trtllm, dynamo))).files.map(({ text }) => text);
  expect({
    installs: /ai-dynamo==([\d.]+)/.exec(script)?.[1],
    nats: script.includes('nats-server'),
    publishes: script.includes('--publish-metrics'),
  }).toEqual(expected);
  expect({
    installs: /pypi: \W?([\d.]+)/.exec(recipe)?.[1],
    nats: recipe.includes('type: nats'),
    publishes: !recipe.includes('publish_metrics: false'),
  }).toEqual(expected);
});

test('a raw install switch, which the script would not follow, leaves only the recipe', () => {
  const { findings } = render(resolve(under(sglang).srt({ dynamo: { install: false } })));
  expect(findings).toMatchObject([{ code: 'no-sbatch', message: expect.stringContaining('dynamo.install') }]);
});

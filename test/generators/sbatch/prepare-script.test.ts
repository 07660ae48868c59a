import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cluster, defineModel, tp4 } from 'benchsmith';
import { describe, expect, test } from 'vitest';
import { describePreparations, preparationsOf, requirePreparable } from '../../../cli/jobs/saving/preparations.js';
import { resolve } from '../../../dsl/resolve/resolve.js';
import { parsePlan, planFile } from '../../../dsl/stored-plan.js';
import { directiveProblems } from '../../../generators/sbatch/directives.js';
import { prepareScript } from '../../../generators/sbatch/prepare-script.js';
import { repository } from '../../support/requirements.js';

const model = defineModel({ id: 'lab/model', prefix: 'lab', precision: 'fp8', thresholds: { gsm8k: 0.9 } });
const slurm = {
  partition: 'gpus',
  account: 'perf',
  directives: { constraint: 'fast', exclude: 'bad', 'gpu-freq': 'high' },
};
const on = (site: object = {}) =>
  cluster('mi355x', { slurm, ...site })
    .model(model)
    .image('lab/a:1')
    .engine('sglang')
    .agg(tp4);
const ladder = (site?: object) => on(site).fixedSeq(100, 10).conc(1);
const prepared = (...benchmarks: Parameters<typeof resolve>[0][]) =>
  preparationsOf(benchmarks.flatMap((each) => resolve(each)));
const directivesIn = (script: string) =>
  script.match(/(?<=^#SBATCH --)(?!job-name|signal|no-requeue|ntasks).*/gm)!.sort();

describe('the request', () => {
  test("is the cluster's own, without what sizes a job for GPUs", () => {
    const script = prepareScript(prepared(ladder())[0]!);
    expect(directivesIn(script).join(' ')).toBe(
      'account=perf constraint=fast cpus-per-task=8 exclude=bad mem=32G nodes=1 partition=gpus time=04:00:00',
    );
    expect(script).toContain('add_mount_if_there /dev/kfd');
    expect(script).toMatch(/^add_mount \S+ \/hf_hub_cache/m);
  });

  test("follows the profile's prepare", () => {
    const prepare = { partition: 'cpus', directives: { 'mem-per-cpu': '2G' }, timeLimit: '01:00:00' };
    expect(directivesIn(prepareScript(prepared(ladder({ prepare }))[0]!)).join(' ')).toBe(
      'account=perf cpus-per-task=8 exclude=bad mem-per-cpu=2G nodes=1 partition=cpus time=01:00:00',
    );
  });
});

test('allocations share a job unless their images, models or sources differ', () => {
  const jobs = prepared(
    ladder().name('a'),
    ladder().flags({ 'page-size': 64 }).env({ TUNED: 1 }).slurm({ timeLimit: '00:10:00' }).name('b'),
    ladder().image('lab/b:1').name('c'),
    ladder()
      .model({ ...model, id: 'lab/other' })
      .name('d'),
    ladder().jobEnv({ HF_HUB_OFFLINE: 1 }).name('e'),
  );
  expect(jobs.map(({ allocation }) => allocation.prepares)).toEqual([['a', 'b'], ['c'], ['d'], ['e']]);
  expect(new Set(jobs.map(({ allocation }) => allocation.name)).size).toBe(4);
});

test('the work lists what is fetched, downloads nothing on a guess, and says what is not covered', () => {
  const flags = { 'served-model-name': 'big/name', 'tokenizer-path': 'lab/words', 'lora-paths': 'lab/adapter' };
  const work = describePreparations(prepared(on().flags(flags).setupScript('/setup.sh').agentic().conc(1)));
  expect(work).toMatch(/download the model lab\/model\n.*download the tokenizer lab\/words\n/);
  expect(work).toContain('download the corpus semianalysisai/cc-traces-weka-062126-256k');
  expect(work).not.toContain('big/name');
  expect(work.match(/(?<=Not covered: )\S+ \S+/g)).toEqual([
    'lab/adapter, if',
    "InferenceX's own",
    'whatever /setup.sh',
  ]);
});

test('a data set that no shared folder would keep is not downloaded', () => {
  const paths = { hubCache: undefined, models: { 'lab/model': '/weights' } };
  const work = describePreparations(prepared(ladder({ paths }).eval('gsm8k')));
  expect(work).toContain('Not covered: the data set of gsm8k, since no shared folder would keep it.');
});

test('srtctl is refused', () => {
  expect(() => requirePreparable(resolve(ladder()), 'srtctl')).toThrow('srtctl imports images');
});

test('no committed allocation is prepared with a GPU or a whole node', () => {
  const plan = parsePlan(readFileSync(join(repository, 'generated', planFile), 'utf8'), planFile);
  for (const script of preparationsOf(plan).map(prepareScript)) {
    expect(directiveProblems(script)).toEqual([]);
    expect(directivesIn(script).join(' ')).not.toMatch(/(^| )(gres|gpus|exclusive|segment|mem=0)/);
    expect(script).not.toContain('hetjob');
    for (const [, name] of script.matchAll(/^(\w+)=\(/gm)) expect(script).toContain(`\${${name}[@]}`);
  }
});

// The fixtures are files that releases wrote, cut down to what is read. Never regenerate them: add a folder instead.
import { cpSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { describe, expect, it } from 'vitest';
import { readManifest } from '../../cli/generate/manifest.js';
import type { Sighting } from '../../cli/jobs/observer.js';
import { remaining } from '../../cli/jobs/resume.js';
import { readSubmission } from '../../cli/jobs/submission.js';
import { cluster, tp8 } from '../../dsl/index.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import { parseRunStatus } from '../../dsl/schema/run-status.js';
import { parsePlan } from '../../dsl/stored-plan.js';
import local from '../../recipes/local.js';
import { collect, isSound } from '../../results/collect.js';
import { compare } from '../../results/compare.js';
import { readOutcomes } from '../../results/runs/logs.js';
import { only, srtctlRun, writeRun } from '../results/support/runs.js';
import { repository } from '../support/requirements.js';
import { sandbox } from '../support/sandbox.js';

const fixtures = join(repository, 'test/formats/fixtures');

describe.each(readdirSync(fixtures))('the files of %s open whole', (version) => {
  function stored(pattern: string) {
    const files = globSync(pattern, { cwd: join(fixtures, version), absolute: true, dot: true });
    expect(files).not.toEqual([]);
    return files.map((file) => {
      const text = readFileSync(file, 'utf8');
      const { version, ...content } = JSON.parse(text);
      return { file, text, content, folder: join(file, '..') };
    });
  }

  it('plans', () => {
    for (const { text, file, content } of stored('**/plan.json'))
      expect(parsePlan(text, file)).toMatchObject(content.allocations);
  });

  it('the manifest', () => {
    for (const { folder, content } of stored('**/manifest.json'))
      expect(Object.fromEntries(readManifest(folder))).toEqual(content.files);
  });

  it('statuses and submissions', () => {
    for (const { text, file, content } of stored('**/status.json'))
      expect(parseRunStatus(text, file)).toMatchObject(content);
    for (const { folder, content } of stored('**/submission.json'))
      expect(readSubmission(folder)).toMatchObject(content);
  });

  it('run folders', async () => {
    const collection = await collect([join(fixtures, version, 'runs')]);
    expect([isSound(collection), collection.points.length, collection.evals.length]).toEqual([true, 3, 1]);
  });
});

describe('what passed under the first release', () => {
  const sweep = cluster('h200')
    .model('dsr1-fp8')
    .engine('sglang')
    .image('lmsysorg/sglang:v0.5.16-cu130')
    .agg(tp8)
    .fixedSeq(1024, 1024)
    .conc([4, 8])
    .name('sweep');
  /** Its results are made up. It passed concurrency 4, and ended before 8. */
  const underSrtctl = join(fixtures, 'v1/srtctl-runs/7');
  const seen = (folder: string, more: object) =>
    ({ job: { folder }, state: 'failed', points: readOutcomes(folder), ...more }) as Sighting;

  it('is not run again', () => {
    const runs = ['1-local-tiny', '2-local-tiny-gsm8k'].map((name) =>
      seen(join(fixtures, 'v1/runs', name), { status: {} }),
    );
    expect(remaining(resolve(local), runs)).toEqual([]);
    expect(remaining(resolve(local.flags({ seed: 7 })), runs)).toHaveLength(2);
  });

  it('under srtctl is not run again, and the rest completes its curve', async () => {
    const submitted = { snapshot: join(underSrtctl, '../.submitted/sweep.5d1c07aa') };
    const [rest] = remaining(resolve(sweep), [seen(underSrtctl, { job: { folder: underSrtctl, submitted } })]);
    expect(rest.stages).toMatchObject([{ conc: [8] }]);
    const { points } = await collect([underSrtctl, srtctlRun(sandbox(), rest, {}, 8)]);
    expect(points.map(({ series, conc, status }) => `${series} ${conc} ${status}`)).toEqual([
      'sweep 4 passed',
      'sweep 8 passed',
    ]);
  });

  it('under srtctl is on one curve with a run whose Hub cache is mounted elsewhere', async () => {
    const flagship = (site = {}) => cluster('mi355x', site).agg(tp8).fixedSeq(1024, 1024).name('sweep');
    const earlier = srtctlRun(sandbox(), resolve(flagship({ paths: { hubCache: '/hf' } }).conc(4))[0], {}, 7);
    const config = join(earlier, 'config.yaml');
    writeFileSync(config, readFileSync(config, 'utf8').replace('STAGE_IDS', 'STALL_SECONDS'));
    const later = srtctlRun(sandbox(), resolve(flagship().conc(4))[0], {}, 8);
    expect((await collect([earlier, later])).points.map(({ series }) => series)).toEqual(['sweep']);
  });

  it('under srtctl is completed by plain sbatch, where its snapshot is at hand', async () => {
    const submission = { jobId: '7', name: 'sweep', via: 'srtctl', submittedAt: 1, folder: '7' };
    const runs = sandbox({ '.submitted/sweep.5d1c07aa/submission.json': JSON.stringify(submission) });
    cpSync(join(underSrtctl, '..'), runs, { recursive: true });
    writeRun(runs, only(sweep.conc(8)), { job: 8 });
    const { points } = await collect([runs]);
    expect(points.map(({ series, conc }) => `${series} ${conc}`)).toEqual(['sweep 4', 'sweep 8']);
  });

  it.each([writeRun, srtctlRun])('under srtctl is a baseline for the same question from %o', async (run) => {
    const compared = async (benchmark: typeof sweep) =>
      compare(await collect([run(sandbox(), only(benchmark))]), await collect([underSrtctl])).changes.length;
    expect(await compared(sweep.image('sglang:2'))).toBe(1);
    expect(await compared(sweep.fixedSeq(1024, 1024, { chatTemplate: false }))).toBe(0);
  });

  it('keeps its fingerprint', async () => {
    const { points } = await collect([join(fixtures, 'v1/runs')]);
    expect(points[0].aggregate.recipe_fingerprint).toBe(
      'd15b0db1ef8bf3e21bf57da476ccf467f16b70af3d99e25f89392919925bfcfe',
    );
  });
});

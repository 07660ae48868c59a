// The fixtures are files that releases wrote, cut down to what is read. Never regenerate them: add a folder instead.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { describe, expect, it } from 'vitest';
import { readManifest } from '../../cli/generate/manifest.js';
import { readSubmission } from '../../cli/jobs/submission.js';
import { parseRunStatus } from '../../dsl/schema/run-status.js';
import { parsePlan } from '../../dsl/stored-plan.js';
import { collect, isSound } from '../../results/collect.js';
import { repository } from '../support/requirements.js';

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

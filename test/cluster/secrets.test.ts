import { expect, test } from 'vitest';
import { instant, lab } from './support/lab.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 1 });

test('a secret that is ordinary text, or short, gets a warning and spoils no record', async () => {
  const env = { KEY: 'completed', MODEL_ID: 'lab/model', FIELD: 'startedAt', SHORT: 'abc', SOUND: 'made-up-token' };
  const site = await lab(slurm, `on().name('a').secrets(...${JSON.stringify(Object.keys(env))}).conc(1)`);
  const job = await (await site.submit('a', { ...instant, env })).wait();
  const collected = await site.benchsmith(['collect', 'runs']);
  expect(collected.exitCode, collected.stderr).toBe(0);
  expect(job.json('plan.json').allocations[0].model.id).toBe('lab/model');
  expect(job.read('files/a.sbatch')).toContain('lab/model');
  expect(job.output).toMatch(/Warning: The value of MODEL_ID is also in plan\.json.*\] nodes/s);
  expect(job.output).toMatch(/Warning: The value of SHORT is under 8 characters.*\] nodes/s);
  expect(job.output).not.toContain('SOUND');
});

test("a secret is blotted out of a point's cause, and of data that is no result", async () => {
  const site = await lab(slurm, `on().name('a').secrets('TOKEN').conc(1)`);
  const client = `echo "{\\"key\\": \\"$TOKEN\\"}" >"$LOG_DIR/env.json"
    echo '{"stage": "fixedSeq", "conc": 1, "status": "failed", "cause": "Bad '$TOKEN'"}' >>"$LOG_DIR/outcomes.jsonl"; exit 1`;
  const commands = { 'benchmark_serving.py': client, 'infx.bench_serving.benchmark_serving': client };
  const job = await (await site.submit('a', { ...instant, commands, env: { TOKEN: 'made-up-token' } })).wait();
  expect(job.status.points[0].cause).toBe('Bad ***');
  expect(job.read('**') + job.output).not.toContain('made-up-token');
});

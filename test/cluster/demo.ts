/**
 * `npm run demo`: the committed `local` scripts on a throwaway Slurm cluster, then their results and a report.
 * `npm run demo -- --picture docs/report.png` also takes the README's picture. It needs `chromium` and an idle machine.
 */
import { basename, relative } from 'node:path';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { globSync } from 'tinyglobby';
import { openPage } from '../results/support/browser.js';
import { repository } from '../support/requirements.js';
import { Slurm } from './support/slurm.js';
import { writeTinyModel } from './support/tiny-model.js';

const benchsmith = `${repository}cli/bin.js`;
const report = 'runs/demo-report.html';
const { picture } = parseArgs({ options: { picture: { type: 'string' } } }).values;
const step = (text: string) => console.error(`\n== ${text}`);

async function runJobs(): Promise<{ runs: string[]; passed: boolean }> {
  // Carry on from the last demo's job ids, so that each run keeps a folder of its own.
  const earlier = globSync('runs/[0-9]*', { cwd: repository, onlyDirectories: true }).map((run) =>
    parseInt(basename(run)),
  );
  const slurm = await new Slurm().start({ nodes: 1, firstJobId: Math.max(0, ...earlier) + 1 });
  try {
    const submit = slurm.exec('node', [benchsmith, 'submit', 'recipes/local.ts', '--wait'], {
      cwd: repository,
      detached: true,
    });
    submit.stderr.pipe(process.stderr);
    const { stdout, failed } = await submit;
    return { runs: stdout.split('\n').flatMap((run) => (run ? relative(repository, run) : [])), passed: !failed };
  } finally {
    await slurm.stop();
  }
}

/** The top of the report, down to the main chart's legend. */
async function savePicture(path: string): Promise<void> {
  const { page, close } = await openPage(repository + report);
  try {
    await page.setViewportSize({ width: 1200, height: 604 });
    await page.waitForSelector('figure svg', { timeout: 60_000 });
    await page.screenshot({ path });
  } finally {
    await close();
  }
  console.log(`Picture: ${path}`);
}

async function demo(): Promise<boolean> {
  const run = execa({ cwd: repository, stdio: 'inherit', reject: false });
  step('Installing Slurm, llama.cpp, AIPerf and lm-eval, unless they are there');
  if (
    (await run('bash', ['test/cluster/install-tools.sh', 'demo'], { stdio: ['inherit', 'ignore', 'inherit'] })).failed
  )
    return false;

  step('Running recipes/local.ts on a throwaway Slurm cluster');
  await writeTinyModel(repository);
  const { runs, passed } = await runJobs();
  if (runs.length === 0) return false;

  step('Results of a CPU run with random weights. The eval asks made-up questions, and is ungated');
  const collected = await run('node', [benchsmith, 'collect', ...runs]);
  const reported = await run('node', [benchsmith, 'report', ...runs, '--out', report]);
  console.log(`\nLogs and results: ${runs.join(' ')}${reported.failed ? '' : `\nReport: ${report}`}`);
  const sound = passed && !collected.failed && !reported.failed;
  if (sound && picture) await savePicture(picture);
  return sound;
}

process.exitCode = (await demo()) ? 0 : 1;

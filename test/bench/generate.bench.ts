import { on } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { noCache } from '../../cli/generate/cache.js';
import { findShellCheck } from '../../cli/generate/shellcheck-binary.js';
import { shellcheck } from '../../cli/generate/shellcheck.js';
import { referenceData, repository } from '../support/requirements.js';
import { type Measurement, seconds } from './measurement.js';

const bin = join(repository, 'cli/bin.js');
const scratch = mkdtempSync(join(tmpdir(), 'benchsmith-bench-'));
// Where extra certificates are set, Node.js spends about 0.1 s reading them before any program starts.
const env = { XDG_CACHE_HOME: join(scratch, 'cache'), NODE_EXTRA_CA_CERTS: undefined };
const emptyCache = () => rmSync(env.XDG_CACHE_HOME, { recursive: true, force: true });
const reportPeak = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

/** Returns the peak resident memory, in MiB. The corpus has faulty recipes, so the exit status says nothing here. */
async function generate(cwd: string) {
  const { stderr } = await execa('node', ['--import', reportPeak, bin, 'generate', '--keep-going'], {
    cwd,
    env,
    reject: false,
  });
  if (!/\d+ files? written/.test(stderr) || /no sbatch script/.test(stderr)) throw new Error(stderr.slice(-2000));
  return Number([...stderr.matchAll(/^peak (\d+)/gm)].at(-1)![1]) / 1024;
}

/** Gives the first benchmark in a file a new variable, and so new generated files. */
function edit(file: string, run: number) {
  writeFileSync(file, readFileSync(file, 'utf8').replace(/\.(name|conc)\(/, `.env({ EDIT_${run}: 1 })$&`));
}

async function watchSeconds(project: string) {
  const watcher = execa('node', [bin, 'generate', '--watch'], { cwd: project, env, reject: false });
  const chunks = on(watcher.stderr, 'data');
  const nextReport = async () => {
    while (!String((await chunks.next()).value).includes('Watching'));
  };
  await nextReport();
  const time = await seconds((run) => (edit(join(project, 'recipes/quickstart.ts'), run), nextReport()), 5);
  watcher.kill();
  return time;
}

async function repositoryFigures(dryRun?: number): Promise<Measurement[]> {
  const project = join(scratch, 'project');
  cpSync(join(repository, 'recipes'), join(project, 'recipes'), { recursive: true });
  await generate(project);
  const unchanged = await seconds(() => generate(project), 7);
  return [
    {
      name: '--help',
      value: await seconds(() => execa('node', [bin, '--help'], { env }), 11),
      unit: 's',
      atMost: 0.15,
    },
    { name: 'this repository, nothing changed', value: unchanged, unit: 's' },
    ...faster('than one dry-run', dryRun, unchanged, 2),
    { name: '--watch, from a save to its report', value: await watchSeconds(project), unit: 's', atMost: 1 },
  ];
}

function faster(than: string, baseline: number | undefined, time: number, atLeast: number): Measurement[] {
  return baseline ? [{ name: `  faster ${than}`, value: baseline / time, unit: 'x', atLeast }] : [];
}

/** Ten copies of the recipes, under names of their own. */
function tenfold(recipes: string) {
  const project = join(scratch, 'tenfold');
  for (let copy = 0; copy < 10; copy++) {
    const folder = join(project, 'recipes', `copy${copy}`);
    mkdirSync(folder, { recursive: true });
    for (const file of readdirSync(recipes)) {
      writeFileSync(
        join(folder, file),
        readFileSync(join(recipes, file), 'utf8').replace(/\.name\(\s*'/g, `$&c${copy}-`),
      );
    }
  }
  return project;
}

function shellCheckSeconds(out: string) {
  const paths = readdirSync(out, { recursive: true, encoding: 'utf8' }).filter((path) => /\.(sh|sbatch)$/.test(path));
  const files = paths.map((path) => ({ path, text: readFileSync(join(out, path), 'utf8') }));
  return seconds(() => shellcheck(findShellCheck()!, files, noCache));
}

async function corpusFigures(corpus: string, dryRun?: number): Promise<Measurement[]> {
  const project = join(scratch, 'corpus');
  const recipes = join(project, 'recipes');
  await execa('node', [bin, 'import', corpus, '--out', recipes], { env, reject: false });
  emptyCache();
  const cold = await seconds(() => generate(project));
  const alone = await shellCheckSeconds(join(project, 'generated'));
  const bySize = readdirSync(recipes)
    .map((file) => join(recipes, file))
    .sort((a, b) => statSync(a).size - statSync(b).size);
  const edited = await seconds((run) => (edit(bySize.at(-1)!, run), generate(project)), 5);
  const large = tenfold(recipes);
  let peak = 0;
  emptyCache();
  const largeCold = await seconds(async () => (peak = await generate(large)));
  return [
    { name: 'corpus, no cache', value: cold, unit: 's' },
    ...faster("than the corpus's dry-run", dryRun, cold, 2.5),
    { name: '  ShellCheck alone', value: alone, unit: 's' },
    { name: '  against ShellCheck alone', value: cold / alone, unit: 'x', atMost: 1.25 },
    { name: 'corpus, one benchmark edited', value: edited, unit: 's' },
    ...faster("than the corpus's dry-run", dryRun, edited, 30),
    { name: 'ten times the corpus, no cache', value: largeCold, unit: 's' },
    { name: '  against the corpus', value: largeCold / cold, unit: 'x', atMost: 11 },
    { name: '  peak memory', value: peak, unit: 'MiB', atMost: 1024 },
  ];
}

export default async function measure({ srtctl }: { srtctl?: string }): Promise<Measurement[]> {
  const corpus = referenceData('inferencex/recipes');
  const dryRun = (path: string, runs: number) =>
    seconds(() => execa(srtctl!, ['dry-run', '-f', path], { cwd: scratch, reject: path !== corpus }), runs);
  try {
    await execa('npm', ['run', 'prepare'], { cwd: repository });
    await execa('node', [bin, 'generate', '--srt-layout', 'legacy', '--out', join(scratch, 'legacy')], {
      cwd: repository,
      env,
    });
    const one = srtctl
      ? await dryRun(join(scratch, 'legacy/mi355x/dsv4-fp4-mi355x-sglang-1p1d-tp8-tp8-8k1k.yaml'), 3)
      : undefined;
    const all = srtctl && corpus ? await dryRun(corpus, 1) : undefined;
    return [
      ...(one ? [{ name: 'srtctl dry-run, one recipe', value: one, unit: 's' }] : []),
      ...(all ? [{ name: 'srtctl dry-run, the corpus', value: all, unit: 's' }] : []),
      ...(await repositoryFigures(one)),
      ...(corpus ? await corpusFigures(corpus, all) : []),
    ];
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

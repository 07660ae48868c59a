import { InvalidArgumentError, Option } from 'commander';
import type { Cluster } from '../dsl/schema/cluster.js';
import { Subcommand } from './subcommand.js';

export interface ProjectOptions {
  readonly recipes: string;
  /** The generated folder, whose name recipes mount. */
  readonly out: string;
  readonly srtLayout?: Cluster['srtLayout'];
}

export function count(value: string): number {
  if (/^\s*[1-9]\d{0,8}\s*$/.test(value)) return Number(value);
  throw new InvalidArgumentError('Give a whole number above 0.');
}

function assignments(text: string, earlier: string[] = []): string[] {
  if (text.indexOf('=') > 0) return [...earlier, text];
  throw new InvalidArgumentError('Give PATH=VALUE, such as conc=64 or decode.flags.page-size=64.');
}

/** In seconds. */
export function duration(value: string): number {
  const [days = 0, hours = 0, minutes = 0, seconds = 0] = ['d', 'h', 'm', 's'].map((unit) =>
    Number(new RegExp(`([\\d.]+)${unit}`).exec(value)?.[1] ?? 0),
  );
  const total = Math.round(((days * 24 + hours) * 60 + minutes) * 60 + seconds);
  const isWellFormed = /^(\d+d)?(\d+(\.\d+)?h)?(\d+(\.\d+)?m)?(\d+s)?$/.test(value);
  if (isWellFormed && total > 0 && total <= 365 * 86_400) return total;
  throw new InvalidArgumentError('Give a time such as 90s, 20m, 2h or 1h30m, above 0 and within a year.');
}

export const recipesOption = (): Option =>
  new Option('--recipes <dir>', 'the folder of TypeScript recipes').default('recipes');
export const outOption = (): Option => new Option('--out <dir>', 'the folder of generated files').default('generated');
const srtLayoutOption = (): Option =>
  new Option(
    '--srt-layout <layout>',
    "the layout of the srt-slurm recipes (default: each cluster's srtLayout)",
  ).choices(['schema2', 'legacy']);

export const verboseOption = (): Option =>
  new Option('--verbose', 'show each message with its place and allocations, not one line for each cause');

export const setOption = (): Option =>
  new Option('--set <path=value>', 'change a setting this once, such as conc=64; may be repeated').argParser(
    assignments,
  );

export const rerunOption = (): Option =>
  new Option(
    '--rerun-of <run...>',
    'mark the new runs as reruns of these, for compare, and refuse if the settings have changed',
  );

export const baseOption = (): Option => new Option('--base <ref>', 'the commit to compare with').default('HEAD');

export const descriptionOption = (): Option =>
  new Option('--description <text>', 'what changed and why; may be repeated').argParser(
    (text, earlier: string[] = []) => [...earlier, text],
  );

export const prLinkOption = (): Option =>
  new Option('--pr-link <url>', "the pull request's address, for the changelog entry").default('XXX');

/** A command that takes the `ProjectOptions`, which help lists first. */
export const projectCommand = (name: string): Subcommand =>
  new Subcommand(name).addOption(recipesOption()).addOption(outOption()).addOption(srtLayoutOption());

/** A command that runs allocations, and so takes the `Overrides` too. */
export const choosingCommand = (name: string): Subcommand =>
  projectCommand(name)
    .addOption(setOption())
    .option('--eval-only', 'run only the evals')
    .option('--eval-limit <n>', 'score only this many samples of each lm-eval task', count)
    .option('--agentx-fast', "replay traces in AgentX's fast mode")
    .option('--require-power', 'sample GPU power during throughput stages, and fail on invalid samples');

import { type Benchmark, cluster, type Layout } from '../../dsl/index.js';
import { launchOf } from '../../dsl/assembly/launch-of.js';
import { partsOf, type Text } from '../../dsl/launch/text.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import type { EngineName } from '../../dsl/schema/deployment.js';

type Site = Parameters<typeof cluster>[1];

/** A complete benchmark on nodes of 8 GPUs, with one layout for an aggregated role or two for prefill and decode. */
export function serving(engine: EngineName, layouts: readonly Layout[], site: Site = {}): Benchmark {
  const [first, second] = layouts as [Layout, Layout?];
  const base = cluster('h200', site)
    .model({ id: 'org/m', prefix: 'm', precision: 'fp8', path: '/models/m', thresholds: {} })
    .engine(engine)
    .image('engine:1')
    .fixedSeq(1000, 100);
  return (second ? base.disagg({ prefill: first, decode: second }) : base.agg(first)).conc([1, 2]) as Benchmark;
}

export const allocationOf = (benchmark: Benchmark) => resolve(benchmark)[0]!;

/** Text with its references spelt out: `<address 1>`, `<logs>`. */
const shown = (text: Text) =>
  partsOf(text)
    .map((part) => (typeof part === 'string' ? part : `<${Object.values(part).join(' ')}>`))
    .join('');

const shownEnv = (env: Readonly<Record<string, Text>>) =>
  Object.fromEntries(Object.entries(env).map(([name, value]) => [name, shown(value)]));

/** A benchmark's launch, with each process whole and all text readable. */
export function launched(benchmark: Benchmark) {
  const launch = launchOf(allocationOf(benchmark));
  const processes = launch.phases.flatMap((phase) =>
    phase.processes.map((process) => {
      const group = launch.groups.find(({ name }) => name === process.group)!;
      return {
        ...process,
        phase: phase.name,
        image: group.image,
        setup: group.setup.map((command) => command.map(shown).join(' ')),
        env: shownEnv({ ...group.env, ...process.env }),
        command: [...process.command, ...group.args].flat().map(shown).join(' '),
      };
    }),
  );
  return {
    ...launch,
    processes: Object.fromEntries(processes.map((process) => [process.name, process])),
    files: Object.fromEntries(launch.files.map((file) => [file.name, 'text' in file ? shown(file.text) : file.yaml])),
    ready: launch.phases.flatMap(({ name, ready }) => ready.map(({ label, url }) => `${name}: ${label} ${shown(url)}`)),
    clientEnv: shownEnv(launch.client.env),
  };
}

import { proofsOf } from '../../dsl/assembly/worker-probes.js';
import { launchOf } from '../../dsl/assembly/launch-of.js';
import type { Launch, LaunchFile } from '../../dsl/launch/launch.js';
import { partsOf, type Ref } from '../../dsl/launch/text.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { renderTemplate } from '../template.js';
import { toYaml } from '../yaml.js';
import { compileCacheLines } from './compile-cache.js';
import { directivesOf } from './directives.js';
import { holdLines } from './hold.js';
import { packageLines } from './packages.js';
import { powerLines } from './power.js';
import { beginJob, blankLines, containerLines, nodeLines } from './preparation.js';
import { repeatLegend } from './repeat.js';
import { envOf, groupParagraphs, phaseLines } from './servers.js';
import { call, option, titled, words } from './shell.js';
import { stageLines } from './stages.js';
import { summaryLines } from './summary.js';

export function fetchLines({ model, groups }: Launch): string[] {
  if (!model || !('hubId' in model)) return [];
  const { hubId, group, node, cache } = model;
  const env = groups.flatMap((each) => (each.name === group ? envOf(each).use : []));
  return [
    [words('fetch_model', hubId, '--group', group, '--node', node), ...option('--cache', cache), ...env].join(' '),
  ];
}

function writeFile(file: LaunchFile): string {
  const lines: (string | Ref)[][] = [[]];
  for (const part of partsOf('text' in file ? file.text : toYaml(file.yaml))) {
    const [first = '', ...rest] = typeof part === 'string' ? part.split('\n') : [part];
    lines.at(-1)?.push(first);
    lines.push(...rest.map((line) => [line]));
  }
  if (lines.at(-1)?.every((part) => part === '')) lines.pop();
  return call(words('write_file', file.name), ...lines.map((line) => words(line)));
}

/** The whole `.sbatch` file. Throws `Unsupported` for an allocation that only srtctl can run. */
export function sbatchScript(allocation: Allocation): string {
  const launch = launchOf(allocation);
  const caches = compileCacheLines(allocation, launch);
  const paragraphs = [
    [
      '# The site: folders, images and nodes.',
      beginJob(allocation),
      ...blankLines(allocation),
      ...containerLines(allocation, launch),
    ],
    nodeLines(allocation, launch),
    ...titled('What tunes the servers.', [...groupParagraphs(launch.groups), launch.files.map(writeFile)]),
    ...titled('Starting the servers: each process gets its node and ports, and probes say when it is ready.', [
      packageLines(allocation, launch),
      fetchLines(launch),
      powerLines(allocation, launch),
      caches.before,
      ...launch.phases.map((phase) => phaseLines(phase, launch, proofsOf(allocation).generation)),
    ]),
    caches.after,
    holdLines(allocation, launch),
    stageLines(allocation, launch.client),
  ];
  return renderTemplate('job.sbatch.hbs', {
    source: allocation.source,
    summary: summaryLines(allocation, launch),
    directives: directivesOf(allocation, launch),
    paragraphs: [repeatLegend(paragraphs.flat()), ...paragraphs]
      .filter((lines) => lines.length > 0)
      .map((lines) => lines.join('\n')),
  });
}

import { reportIfRefused } from '../../engines/checking.js';
import type { Subject } from '../../engines/engine.js';
import { engines } from '../../engines/index.js';
import { type Finding, warning } from '../../finding.js';
import { type CataloguedEngine, isCatalogued } from '../../flags/catalogue.js';
import { historyOf, releasesAround } from '../../flags/history.js';
import { releasesOf } from '../../flags/image-flags.js';
import { isBefore } from '../../flags/image-version.js';
import { withAliasResolved } from '../../launch/paths.js';
import { dynamoRelease, isChosenRaw } from './release.js';

/** From one release up to, but not including, another. */
type Releases = readonly [from: string, before?: string];

interface Import {
  readonly name: string;
  /** Those whose workers import it as they load, with no fallback. */
  readonly dynamo: Releases;
  /** Those of the engine that lack it. */
  readonly engine: Releases;
}

/** Read from the wheels of every catalogued release of both. */
const imports: Readonly<Record<CataloguedEngine, readonly Import[]>> = {
  sglang: [
    { name: 'sglang.srt.utils.get_zmq_socket', dynamo: ['0', '1.1'], engine: ['0.5.10'] },
    { name: 'sglang.srt.utils.network', dynamo: ['1.2'], engine: ['0', '0.5.10'] },
    { name: 'sglang.srt.server_args_config_parser', dynamo: ['0', '1.5'], engine: ['0.5.19'] },
  ],
  vllm: [
    { name: 'vllm.inputs.data', dynamo: ['0', '1.1'], engine: ['0.20'] },
    { name: 'vllm.v1.engine.utils.get_engine_zmq_addresses', dynamo: ['1.5'], engine: ['0.32'] },
  ],
};

const isAmong = (release: string, [from, before]: Releases): boolean =>
  !isBefore(release, from) && (!before || isBefore(release, before));

const missing = (engine: CataloguedEngine, dynamo: string, release: string): Import | undefined =>
  imports[engine].find((each) => isAmong(dynamo, each.dynamo) && isAmong(release, each.engine));

/** Dynamo is installed into the engine's image, and imports the engine's private modules. */
export function* unloadableEngine(subject: Subject): Iterable<Finding> {
  const { engine, frontend, roles } = subject.deployment;
  const version = dynamoRelease(frontend.dynamo);
  if (!version || !isCatalogued(engine) || isChosenRaw(subject.srt)) return;
  const builds = releasesAround(`dynamo-${engine}`, version);
  const { title } = engines[engine];
  // A recipe that names no release gets the default of whichever srtctl runs it.
  const isNamed = (frontend.dynamo?.version ?? frontend.dynamo?.wheel) !== undefined;
  for (const role of roles) {
    const report = reportIfRefused(subject, role, (release) => builds.some((each) => missing(engine, each, release)));
    if (!report) continue;
    const held = releasesOf(engine, withAliasResolved(subject, role.image ?? ''));
    const candidates = held.length > 0 ? held : historyOf(engine).releases.slice(-1);
    const faults = builds.flatMap((each) => candidates.map((release) => missing(engine, each, release)));
    const fault = faults.find(Boolean)!;
    const lacking =
      held.length === 1
        ? `${title} ${held[0]} lacks`
        : `${title} lacks ${fault.engine[1] ? `before ${fault.engine[1]}` : `from ${fault.engine[0]}`}`;
    const loads = (dynamo: string): boolean => candidates.every((release) => !missing(engine, dynamo, release));
    const best = historyOf(`dynamo-${engine}`).releases.findLast(loads);
    yield (isNamed && faults.every(Boolean) ? report : warning)(
      'dynamo-release',
      'frontend',
      `Dynamo ${version} imports ${fault.name}, which ${lacking}, so its workers exit at once there.`,
      `Set dynamo: { version: '${best}' }, or change the image.`,
    );
  }
}

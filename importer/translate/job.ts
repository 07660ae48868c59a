// What applies to the Slurm job as a whole.
import { z } from 'zod';
import { canonicalJson } from '../../dsl/data.js';
import type { EngineName } from '../../dsl/schema/deployment.js';
import { count, line, mount, slurmOptions, timeLimit } from '../../dsl/schema/values.js';
import { type Fields, mapping } from '../../dsl/srt/fields.js';
import { call, keys, type Setting } from './setting.js';
import { commented, takeJobEnv, takeTexts } from './values.js';

const quotedTime = z.string('must be quoted, since YAML reads 4:00:00 as a number of seconds').pipe(timeLimit);

/** srtctl keeps one mount for each host path. One with a path to expand, or an option but `ro`, goes in its other table, raw. */
function mountSettings(fields: Fields): Setting[] {
  const listed = fields.take('extra_mount', z.array(line.regex(/^[^:]+:.+$/, 'must be HOST:CONTAINER'))) ?? [];
  const mounts = new Map(listed.map((text) => [text.slice(0, text.indexOf(':')), text.slice(text.indexOf(':') + 1)]));
  return [...mounts].flatMap(([host, target]) => {
    const [container, access] = target.split(/:(.*)/);
    const isPlain = /^\/[^$]*$/.test(host) && (access ?? 'ro') === 'ro' && mount.safeParse({ host, container }).success;
    if (isPlain) return call('mount', [container, ...(access ? [{ readOnly: true }] : [])], host);
    fields.set('container_mounts', { [host]: target, ...fields.take('container_mounts', mapping) });
    return [];
  });
}

function slurmSettings(fields: Fields): Setting[] {
  const options = (field: string, key: string): Setting[] => {
    const given = Object.entries(fields.check(field, slurmOptions, takeTexts(fields, field)));
    const values = Object.fromEntries(given.map(([option, value]) => [option, value || true]));
    return commented(fields, field, keys('slurm', values, [key]), 1);
  };
  const own = {
    account: fields.take('slurm.account', line),
    partition: fields.take('slurm.partition', line),
    timeLimit: fields.take('slurm.time_limit', quotedTime),
    readySeconds: fields.need('health_check.max_attempts', count) * fields.need('health_check.interval_seconds', count),
  };
  return [
    ...keys('slurm', own),
    ...options('sbatch_directives', 'directives'),
    ...options('srun_options', 'srunOptions'),
  ];
}

function powerSettings(fields: Fields): Setting[] {
  if (!fields.takeIf('telemetry.enabled', z.literal(true))) return [];
  const required = fields.take('telemetry.required', z.boolean()) || undefined;
  const intervalMs = fields.need('telemetry.collect_interval_ms', count.max(3000));
  return [call('power', [{ required, intervalMs: intervalMs === 1000 ? undefined : intervalMs }])];
}

/**
 * Generated recipes turn srtctl's metrics scraper off, unless they have a block of their own. An empty one
 * keeps srtctl's default without asking for the scraper, so the benchmark still gets a script.
 */
function settleScraper(fields: Fields): void {
  const block = fields.peek('observability');
  if (!block) fields.set('observability', {});
  else if (canonicalJson(block) === canonicalJson({ tachometer: { enabled: false } }))
    fields.set('observability', undefined);
}

export function translateJob(fields: Fields, engine: EngineName): Setting[] {
  settleScraper(fields);
  // To the builder, a path means a script in the project, and not one of srtctl's.
  const script = fields.takeIf('setup_script', line.regex(/^[^/]+$/));
  return [
    ...commented(fields, 'environment', keys('jobEnv', takeJobEnv(fields, engine))),
    ...mountSettings(fields),
    ...(script ? [call('setupScript', [script])] : []),
    ...slurmSettings(fields),
    ...powerSettings(fields),
  ];
}

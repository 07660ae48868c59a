import { offloadSchema } from '../../dsl/schema/deployment.js';
import { name as fileName } from '../../dsl/schema/values.js';
import type { Fields } from '../../dsl/srt/fields.js';
import { type MasterEntry, unknownsOf } from '../master/entries.js';
import type { ClusterChoice } from './cluster.js';
import { call, keys, type Setting } from './setting.js';

const offloadLabel = offloadSchema.omit({ dramGb: true });

/** On a bare benchmark, offload is a label and sets no flag. */
function offloadSettings(
  fields: Fields,
  { key, scenario, point, place }: MasterEntry,
  cluster: ClusterChoice,
): Setting[] {
  const { name: backend, version } = point['kv-offload-backend'] ?? {};
  if (!backend) return [];
  const { data: offload } = offloadLabel.safeParse({ backend, version, utilization: scenario['dram-utilization'] });
  if (offload && cluster.profile) return [call('offload', [offload])];
  const message = `The offload label of ${key} is left out. It needs a known backend, a dram-utilization and a cluster with dramMib.`;
  fields.warnings.push({ code: 'field-dropped', message, place });
  return [];
}

/** What only the master entry knows. Layouts and speculation are always labelled from the flags. */
export function translateLabels(fields: Fields, entry: MasterEntry, cluster: ClusterChoice): Setting[] {
  const { key, config, point, place } = entry;
  for (const unknown of unknownsOf(entry)) {
    const message = `${key} sets ${unknown}, which is left out. If it matters, add the call that says it, such as .jobEnv().`;
    fields.warnings.push({ code: 'setting-dropped', message, place });
  }
  const labels = {
    configKey: fileName.safeParse(key).data,
    runner: config.runner,
    framework: config.framework,
    multinode: config.multinode,
    router: point.router ?? config.router,
    kvTransfer: point['kv-p2p-transfer'] ?? config['kv-p2p-transfer'],
  };
  return [...keys('labels', labels), ...offloadSettings(fields, entry, cluster)];
}

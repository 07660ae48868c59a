import type { Allocation } from '../schema/allocation.js';
import { error, type Finding } from './check.js';
import { serversOf } from './servers.js';

export function* offloadWithoutCache(allocation: Allocation): Iterable<Finding> {
  for (const { role, flags, prefixCaching, spelling } of serversOf(allocation)) {
    const offloads =
      flags.on('enable-hierarchical-cache') ||
      JSON.stringify(flags.object('kv-transfer-config')).includes('SimpleCPUOffload');
    if (!offloads || prefixCaching) continue;
    yield error(
      'offload-without-cache',
      spelling('disable-radix-cache', 'no-enable-prefix-caching'),
      `${role.name} offloads a prefix cache that is turned off, so it refuses to start or offloads nothing.`,
      'Leave prefix caching on, or drop the offload.',
    );
  }
}

/** They come last on the command line, and no check or label reads them. */
export function* hiddenArguments({ deployment: { engine, roles } }: Allocation): Iterable<Finding> {
  const isSetting = (word: string): boolean => engine !== 'trtllm' || /^--(\w+_parallel|[tep]p)_size\b/.test(word);
  const word = roles.flatMap(({ extraArgs = [] }) => extraArgs).find(isSetting);
  if (word === undefined) return;
  yield error(
    'extra-args',
    'role',
    `extraArgs would pass ${word} unseen by the checks and the labels.`,
    'Use the layout or .flags().',
  );
}

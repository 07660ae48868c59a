import { dashed, defined, FlagSet } from '../flags/flag-set.js';
import { flagLines, sortedLines } from '../launch/argv.js';
import type { Job, RoleLaunch } from '../launch/job.js';
import { drained } from '../launch/launch.js';
import { localWeights } from '../launch/paths.js';
import { embed } from '../launch/text.js';
import type { Role } from '../schema/deployment.js';
import type { Flags, Json } from '../schema/values.js';
import { cudaDriverCache } from './compile-caches.js';
import type { Engine, Lowered, RoleFacts, RoleIntent, RoleSettings } from './engine.js';
import { cannot, oneGpu, refuseSizes } from './lowering.js';

/** Stands for one request's context until the number of slots is known: llama.cpp splits `ctx-size` among them. */
const slotContext = 'slot-context';
const defaultOn = ['cache-prompt', 'cont-batching', 'jinja', 'kv-offload', 'mmap', 'slots', 'warmup', 'webui'];

function lower({ layout, speculation, offload, ...intent }: RoleIntent): Lowered {
  refuseSizes('llama.cpp', layout, ['tp', 'ep', 'dp', 'pp', 'dcp', 'pcp', 'dwdp']);
  if (speculation || offload)
    throw cannot('llama.cpp', `setting for ${speculation ? 'speculation' : 'offload'}`, 'Use its raw flags.');
  return {
    flags: defined<Json>({
      alias: intent.servedName,
      parallel: 4,
      [slotContext]: intent.context,
      'cache-prompt': intent.prefixCaching,
    }),
    env: {},
  };
}

function finish(merged: Flags): Flags {
  const flags = new FlagSet(merged).negating((flag) => defaultOn.includes(dashed(flag)));
  const context = flags.number(slotContext);
  const sized = context === undefined || flags.get('ctx-size') !== undefined;
  return (sized ? flags : flags.with('ctx-size', context * flags.size('parallel'))).without(slotContext).flags;
}

function read(settings: RoleSettings): RoleFacts {
  const flags = new FlagSet(settings.flags);
  const total = flags.number('ctx-size');
  return {
    layout: oneGpu,
    worldSize: 1,
    servedName: flags.text('alias'),
    context: total ? Math.floor(total / flags.size('parallel')) : undefined,
    admission: flags.number('parallel'),
    prefixCaching: !flags.on('no-cache-prompt'),
  };
}

function launch(role: Role, job: Job): RoleLaunch {
  const source = localWeights(job.allocation) ? 'model' : 'hf-repo';
  return {
    steps: job.workersOf(role).map((worker) => {
      const port = job.httpPort(worker.shares[0].node);
      const command = [['llama-server'], ...flagLines({ port })];
      return { worker, shares: worker.shares, server: { port }, ports: [port], command };
    }),
    args: [...flagLines({ [source]: embed(job.model), host: '0.0.0.0', metrics: true }), ...sortedLines(role.flags)],
  };
}

export const llamacpp: Engine = {
  name: 'llamacpp',
  title: 'llama.cpp',
  framework: 'llamacpp',
  flagStyle: 'command',
  // Its completions endpoint reports usage where InferenceX's client does not look for it.
  backend: 'openai-chat',
  checksModelName: false,
  toolParser: undefined,
  graphs: undefined,
  compileCaches: [cudaDriverCache],
  srt: undefined,
  frontends: ['none'],
  options: [],
  fetchesWeights: true,
  defaultFrontend: () => 'none',
  canonicalFlag: dashed,
  lower,
  finish,
  forEval(settings, context) {
    const flags = new FlagSet(settings.flags);
    return { flags: flags.atLeast('ctx-size', context * flags.size('parallel')).flags, env: settings.env };
  },
  read,
  launch,
  proofs: () => ({
    page: '/metrics',
    counters: { tokens: ['llamacpp:n_decode_total'], held: ['llamacpp:requests_processing'] },
  }),
  workerProbes: () => [drained(['llamacpp:requests_processing', 'llamacpp:requests_deferred'])],
};

/** The reference of the engines, from what each one makes of a sample of every setting. */
import { dwdp, type Layout, tp8 } from '../../dsl/builder/layout.js';
import type { Engine, RoleIntent } from '../../dsl/engines/engine.js';
import { engines } from '../../dsl/engines/index.js';
import { Problem } from '../../dsl/problem.js';
import { offloadSchema, speculationSchema, transferName } from '../../dsl/schema/deployment.js';
import type { Json } from '../../dsl/schema/values.js';
import { code, table } from './markdown.js';

const introduction = `# Engine reference

This page shows the flags and variables that each call becomes. It is made by passing a sample of each call through each
engine's own code in benchsmith. Your own flags are merged over these. [Engines](../engines.md) has the rules around them.

After the layouts, each sample is for a \`tp8\` worker, and a transfer's is for prefill. Speculation has 3 steps,
a draft model named \`DRAFT\`, and a simulated acceptance length of 2.5. Offload has a budget of 800 GB, of which each
rank gets an equal share. The cluster's RDMA device is \`mlx5_0\`.

"Set at launch" means that the setting is added with the worker's addresses and GPUs, so look for it in the script.`;

const plain: RoleIntent = { role: 'agg', layout: tp8.shape, rdmaDevices: ['mlx5_0'] };

interface Sample {
  readonly call: string;
  readonly intent: Partial<RoleIntent>;
  /** Its row leaves out the settings that this has too. */
  readonly over?: Partial<RoleIntent>;
}

const layouts: Readonly<Record<string, Layout>> = {
  tp8,
  'tp8.ep(8)': tp8.ep(8),
  'tp8.dpAttention()': tp8.dpAttention(),
  'tp8.dpAttention(2)': tp8.dpAttention(2),
  'tp8.ep(2)': tp8.ep(2),
  'tp8.pp(2)': tp8.pp(2),
  'tp8.dcp(2)': tp8.dcp(2),
  'tp8.pcp(2)': tp8.pcp(2),
  'dwdp(8)': dwdp(8),
};

const ownDrafts = { speculation: { method: 'mtp', steps: 3 } } as const;

const samples: readonly Sample[] = [
  ...Object.entries(layouts).map(([call, { shape }]) => ({ call, intent: { layout: shape } })),
  ...speculationSchema.shape.method.options.map((method) => ({
    call: `.speculate({ method: '${method}' })`,
    intent: { speculation: { method, steps: 3, draftModel: method === 'mtp' ? undefined : 'DRAFT' } },
    over: {},
  })),
  { call: '.speculate({ simulateAcceptance: true })', intent: { ...ownDrafts, acceptance: 2.5 }, over: ownDrafts },
  ...transferName.options.map((transfer) => ({
    call: `.transfer('${transfer}')`,
    intent: { role: 'prefill', transfer } as const,
    over: {},
  })),
  ...offloadSchema.shape.backend.options.map((backend) => ({
    call: `.offload({ backend: '${backend}' })`,
    intent: { offload: { backend, utilization: 1, dramGb: 800 } },
    over: {},
  })),
];

const show = (value: Json): string => (typeof value === 'string' ? value : JSON.stringify(value));

/** Undefined if the engine refuses it. */
function settingsOf(engine: Engine, intent: Partial<RoleIntent>): string[] | undefined {
  try {
    const { flags, env, options = {}, services = [] } = engine.lower({ ...plain, ...intent });
    const spell = ([flag, value]: [string, Json]): string =>
      engine.flagStyle === 'file' ? `${flag}: ${show(value)}` : value === true ? flag : `${flag} ${show(value)}`;
    return [
      ...Object.entries(engine.finish(flags)).map((flag) => code(spell(flag))),
      ...Object.entries(env).map(([name, value]) => code(`${name}=${value}`)),
      ...Object.entries(options).flatMap(([knob, value]) =>
        value ? `the knob ${code(`${knob}: ${show(value)}`)}` : [],
      ),
      ...services.map(({ name, options }) => `the service ${code(name)} with ${code(show(options))}`),
    ];
  } catch (error) {
    if (error instanceof Problem) return undefined;
    throw error;
  }
}

function section(engine: Engine): string[] {
  const heading = `## ${engine.title}`;
  if (!settingsOf(engine, {})) return [heading, 'It takes only `tp1`, and refuses speculation and offload.'];
  const refused = samples.filter(({ intent }) => !settingsOf(engine, intent));
  const rows = samples
    .filter((sample) => !refused.includes(sample))
    .map(({ call, intent, over }) => {
      const before = (over && settingsOf(engine, over)) ?? [];
      const added = settingsOf(engine, intent)!.filter((setting) => !before.includes(setting));
      return [code(call), added.join(', ') || 'Set at launch'];
    });
  return [heading, table(['Call', 'Becomes'], rows), `It refuses ${refused.map(({ call }) => code(call)).join(', ')}.`];
}

export function enginesPage(): string {
  const shapes = [
    { disagg: false, workers: 1 },
    { disagg: false, workers: 2 },
    { disagg: true, workers: 2 },
  ];
  const frontends = Object.values(engines).map((engine) => [
    code(engine.name),
    engine.frontends.map(code).join(', '),
    ...shapes.map((shape) => {
      const frontend = engine.defaultFrontend(shape);
      return frontend === 'none' && shape.workers > 1 ? '' : code(frontend);
    }),
  ]);
  return [
    introduction,
    '## Frontends',
    table(['Engine', 'Frontends', 'Default for one worker', 'For several', 'For prefill and decode'], frontends),
    ...Object.values(engines).flatMap(section),
  ].join('\n\n');
}

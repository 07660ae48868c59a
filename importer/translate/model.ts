import { models } from '../../dsl/catalogue/models.js';
import { clusterPath } from '../../dsl/schema/cluster.js';
import type { Model } from '../../dsl/schema/model.js';
import { line, name as fileName } from '../../dsl/schema/values.js';
import type { Fields } from '../../dsl/srt/fields.js';
import { keyCode, literal } from '../emit/literal.js';
import type { MasterEntry } from '../master/entries.js';

export interface ModelChoice extends Pick<Model, 'id' | 'prefix' | 'precision' | 'alias' | 'chatEncoder'> {
  /** Its id is only the name that it is served under. */
  readonly isGuessed: boolean;
  /** The built-in model that it is written as. */
  readonly known?: Model;
  /** That one or, as InferenceX goes by the prefix, another with its golden acceptance lengths. */
  readonly relative?: Model;
  /** The argument of `.model()`. */
  readonly code: string;
  /** What the recipe itself says, whatever its master entry does. */
  readonly statedId?: string;
  readonly statedPrecision: string;
}

interface Clues {
  readonly entry?: MasterEntry;
  readonly servedName?: string;
  readonly clientModel?: string;
  /** Set if the workload settles it: null for a client that has no encoder. */
  readonly chatEncoder?: Model['chatEncoder'] | null;
}

const builtIn = Object.entries(models);
const squeezed = (text: string): string =>
  text
    .replace(/.*\/(?=.)/, '')
    .toLowerCase()
    .replace(/[^a-z\d.]/g, '');
/** `nvidia/GLM-5-NVFP4` and `glm-5-fp8` are both `glm5`. */
const stemOf = (text: string): string =>
  squeezed(text.replace(/[-_]((nv|mx)?fp|bf|int)\d+\b.*/i, '')).replace(/^\.+/, '');

/** Recipes name weights by a site's alias, so the Hub id comes from whichever other field gives one. */
function idOf(fields: Fields, path: string, precision: string, { entry, servedName, clientModel }: Clues): string {
  if (path.startsWith('hf:')) return path.slice('hf:'.length);
  if (entry) return entry.config.model;
  const named = [fields.peek('identity.model.repo'), clientModel, servedName, path];
  const id = named.find((text) => typeof text === 'string' && /^\w[\w.-]*\/[\w.-]+$/.test(text));
  const spelt = (text: string): boolean =>
    [path, `${path}-${precision}`].some((one) => squeezed(one) === squeezed(text));
  return (
    (id as string | undefined) ??
    builtIn.find(([key, model]) => spelt(key) || spelt(model.id))?.[1].id ??
    line.safeParse(servedName).data ??
    path
  );
}

export function chooseModel(fields: Fields, clues: Clues): ModelChoice {
  const written = fields.need('model.path', line);
  const stated = fields.need('model.precision', fileName);
  const id = idOf(fields, written, stated, clues);
  const sameId = builtIn.filter(([, model]) => model.id === id);
  const [key, known] = sameId.find(([, model]) => model.precision === stated) ?? sameId[0] ?? [];
  const relative = builtIn.find(([, model]) =>
    [model.prefix, stemOf(model.id)].some((stem) => stem === stemOf(id) || stem === stemOf(written)),
  )?.[1];
  const isPath = /^\//.test(written) && clusterPath.safeParse(written).success;

  const model = {
    id,
    prefix: clues.entry?.config['model-prefix'] ?? (known ?? relative)?.prefix ?? (stemOf(id).slice(0, 40) || 'model'),
    precision: clues.entry?.config.precision ?? stated,
    path: isPath ? written : undefined,
    alias: isPath || written.startsWith('hf:') ? undefined : written,
    chatEncoder: clues.chatEncoder === undefined ? known?.chatEncoder : (clues.chatEncoder ?? undefined),
  };
  const statedId = written.startsWith('hf:') ? id : line.safeParse(fields.peek('identity.model.repo')).data;
  const isGuessed = id === clues.servedName && ![clues.entry?.config.model, statedId, clues.clientModel].includes(id);
  const choice = {
    ...model,
    isGuessed,
    known,
    relative: known ?? builtIn.find(([, { prefix }]) => prefix === model.prefix)?.[1],
    statedId,
    statedPrecision: stated,
  };
  if (!key || !known) return { ...choice, code: `defineModel(${literal(model)})` };
  const changes = Object.entries(model).filter(([field, value]) => known[field as keyof Model] !== value);
  const spread = keyCode(key) === key ? `...models.${key}` : `...models[${literal(key)}]`;
  const changed = [spread, ...changes.map(([field, value]) => `${field}: ${literal(value)}`)];
  return { ...choice, code: changes.length > 0 ? `{ ${changed.join(', ')} }` : literal(key) };
}

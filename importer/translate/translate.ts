import { z } from 'zod';
import { engines } from '../../dsl/engines/index.js';
import { Problem, type Remark } from '../../dsl/problem.js';
import { type EngineName, engineName } from '../../dsl/schema/deployment.js';
import { jsonObject, line, text } from '../../dsl/schema/values.js';
import type { Fields } from '../../dsl/srt/fields.js';
import { leavesOf } from '../../dsl/srt/json.js';
import { isFragment } from '../master/fragment.js';
import { launched } from '../master/launched.js';
import type { Source } from '../sources.js';
import type { ClusterChoice, ClusterChooser } from './cluster.js';
import { type FrontendFacts, translateFrontend } from './frontend.js';
import { translateJob } from './job.js';
import { translateLabels } from './labels.js';
import { chooseModel, type ModelChoice } from './model.js';
import { type RecipeRole, takeRoles } from './roles.js';
import { type ServingTraits, translateServing } from './serving.js';
import { call, keys, leaves, type Setting, type Workload } from './setting.js';
import { translateWorkload } from './workload.js';

/** One recipe, as the settings of a benchmark. */
export interface Imported {
  readonly source: Source;
  readonly name: string;
  /** For a recipe of a sweep that stays a loop, the name that they all start with. */
  readonly loop?: string;
  /** Names the module that it shares with its siblings. */
  readonly family: string;
  readonly cluster: ClusterChoice;
  readonly settings: readonly Setting[];
  /** What its job, its export and its bases are named for. */
  readonly traits: ServingTraits & {
    readonly gpu: string;
    readonly workload: string;
    readonly conc: readonly number[];
  };
  /** The srt-slurm fields that the builder does not model. */
  readonly rawFields: readonly string[];
  readonly warnings: readonly Remark[];
  /** What will run, to hold against a master entry. */
  readonly facts: {
    readonly engine: EngineName;
    readonly image: string;
    readonly frontend: FrontendFacts;
    readonly model: ModelChoice;
    readonly roles: readonly RecipeRole[];
    readonly workload: Workload;
  };
}

const srtEngines = engineName.options.filter((name) => engines[name].srt);
const srtEngine = z.enum(
  srtEngines,
  `must be ${srtEngines.slice(0, -1).join(', ')} or ${srtEngines.at(-1)} to be imported`,
);

/** The comments at the head of a recipe, which say what it is for. */
function aboutSettings(source: Source): Setting[] {
  const paths = [[], ['schema'], ['name'], ['model']];
  const code = [...new Set(paths.map((path) => source.markAt(path)?.comment))].filter(Boolean).join('\n');
  return code ? [{ method: 'about', path: [], code }] : [];
}

function warnOfLauncherValues(fields: Fields): void {
  for (const [[block = '', ...inside], value] of leavesOf(fields.rest)) {
    const complaint = `is ${value}, which only InferenceX's launcher resolves. Put the value in its place.`;
    if (/@(fabric|dram)\./.test(String(value))) fields.warn('launcher-value', block, complaint, inside);
  }
}

/** Throws a `Problem` that names the field and line of anything that no benchmark could say. */
export function translate(source: Source, clusters: ClusterChooser): Imported {
  const { entry } = source;
  if (isFragment(source.recipe)) {
    const message =
      "model.path is missing. If this is one of InferenceX's fragments, give --master the config that names it.";
    throw new Problem('invalid-recipe', message, { file: source.file, line: 1 });
  }
  const fields = launched(source);
  fields.tidy();
  if (source.isFragment) warnOfLauncherValues(fields);

  const name = fields.need('name', z.union([text, z.number().transform(String)]));
  const cluster = clusters.choose(fields, entry?.config.runner);
  const engine = engines[fields.need('engine.type', srtEngine)];
  const options = fields.take('engine', jsonObject) ?? {};
  const image = fields.need('model.container', line);
  const host = { engine, options, gpusPerNode: cluster.gpu.perNode };
  const roles = takeRoles(fields, host);
  const frontend = translateFrontend(fields, engine);
  const workload = translateWorkload(fields, source, frontend.facts);
  const model = chooseModel(fields, {
    entry,
    servedName: roles[0]?.facts.servedName,
    clientModel: workload.modelId,
    chatEncoder: workload.chatEncoder,
  });
  const spread = fields.need('resources.spread_workers', z.boolean());
  const serving = translateServing(fields, { ...host, image, roles, spread, model: model.known });
  const job = translateJob(fields, engine.name);
  const raw = leaves('srt', fields.check('', jsonObject, fields.rest));
  const family = [model.prefix, model.precision, cluster.name, engine.name].join('-').toLowerCase();

  return {
    source,
    name,
    family,
    cluster,
    settings: [
      ...aboutSettings(source),
      { method: 'model', path: [], code: model.code },
      call('engine', [], engine.name),
      ...keys('engine', options, [], engine.name),
      call('image', [image]),
      ...(spread ? [call('spread', [])] : []),
      ...serving.settings,
      ...frontend.settings,
      ...job,
      ...(entry ? translateLabels(fields, entry, cluster) : []),
      ...raw,
      ...workload.settings,
    ],
    traits: {
      ...serving.traits,
      gpu: cluster.gpu.type,
      workload: workload.title,
      conc: workload.conc ?? entry?.conc ?? [],
    },
    rawFields: raw.map(({ path }) => path.join('.')),
    warnings: fields.warnings,
    facts: { engine: engine.name, image, frontend: frontend.facts, model, roles, workload },
  };
}

import { type Flag, type Package, type Setting, withInverse } from '../../../dsl/flags/catalogue.js';
import { omit } from '../../../dsl/flags/flag-set.js';
import { addedFlags, type Form, formOfHint, formOfKeywords, named, optionOf } from './declarations.js';
import { boundsOf, jsonFields } from './fields.js';
import type { Release } from './history.js';
import { sglangVariables, vllmVariables } from './variables.js';
import { descendants, fieldsOf, keyword, nameOf, type Node, Scope, subscripts } from './python.js';
import type { Wheel, WheelQuery } from './wheel.js';

interface Extractor extends WheelQuery {
  /** Its variables are only those whose form is declared. */
  read(modules: Wheel['modules']): Pick<Release, 'flags'> & Partial<Release>;
}

/** SGLang calls `add_argument`, and since 0.5.14 also derives flags from fields written `A[type, Arg(...)]`. */
function sglangFlags(modules: Wheel['modules']): Flag[] {
  const scope = new Scope(Object.values(modules));
  const fields = [...scope.classes.values()].flatMap((declaration) => [...fieldsOf(declaration)]);
  const derived = fields.flatMap(([field, hint]) => {
    const metadata = nameOf(hint.value) === 'A' ? subscripts(hint).slice(1) : [];
    const arg = metadata.find(({ is, func }) => is === 'Constant' || is === 'JoinedStr' || nameOf(func) === 'Arg');
    if (!arg || keyword(arg, 'no_cli')?.constant) return [];
    const name = String(keyword(arg, 'cli_name')?.constant ?? optionOf(field));
    const aliases = scope.constants(keyword(arg, 'aliases')) ?? [];
    return named([name, ...aliases], formOfKeywords(scope, arg, formOfHint(scope, hint, 'switch')));
  });
  return [...derived, ...addedFlags(scope, modules['sglang/srt/server_args.py'], () => ({ type: 'string' }))];
}

/** vLLM writes `add_argument("--x", **kwargs["x"])` after `kwargs = get_kwargs(Config)`, whose fields give the types. */
function readVllm(modules: Wheel['modules']): Release {
  const scope = new Scope(Object.values(modules));
  const parsers = Object.entries(modules).filter(([path]) => /(arg_utils|cli_args)\.py$/.test(path));
  const configs = new Map(
    descendants(parsers, 'Assign')
      .filter(({ value }) => nameOf(value?.func) === 'get_kwargs')
      .map(({ targets, value }) => [nameOf(targets?.[0]), scope.classes.get(nameOf(value?.args?.[0]))]),
  );
  const formOf = (hint: Node | undefined): Form => {
    const form = formOfHint(scope, hint, 'negatable');
    const isOptional = scope.members(hint).some(({ constant }) => constant === null);
    return form.choices && isOptional ? { ...form, choices: [...form.choices, 'None'] } : form;
  };
  // A few fields are singled out by name, to take words such as `auto` and `32k` or to have their choices edited.
  const builder = descendants(parsers, 'FunctionDef').find(({ name }) => name === '_compute_kwargs');
  const edited = descendants(parsers, 'Subscript').filter(({ slice }) => slice?.constant === 'choices');
  const singledOut = descendants([descendants(builder, 'Compare'), edited], 'Constant').map(({ constant }) => constant);
  const fields: Setting[] = [];
  const formOfCall = ({ args = [], keywords = [] }: Node): Form => {
    const [spread] = keywords.filter(({ arg }) => arg === null).flatMap((each) => descendants(each, 'Subscript'));
    const field = String(spread?.slice?.constant);
    const config = configs.get(nameOf(spread?.value));
    const hint = fieldsOf(config).get(field);
    fields.push(...jsonFields(scope, String(args[0]?.constant).slice(2), hint));
    // These two are built, and so validated, only for a model that uses them.
    const bounds = /^(LoRA|MultiModal)Config$/.test(config?.name ?? '') ? undefined : boundsOf(config, field);
    return { ...(singledOut.includes(field) ? { type: 'any' } : formOf(hint)), bounds };
  };
  const [engine = [], api = []] = [/arg_utils/, /cli_args/].map((file) =>
    addedFlags(
      scope,
      parsers.filter(([path]) => file.test(path)),
      formOfCall,
    ),
  );
  const frontend = ['BaseFrontendArgs', 'FrontendArgs'].flatMap((name) => [...fieldsOf(scope.classes.get(name))]);
  const ofApi = [...api, ...frontend.flatMap(([field, hint]) => named([optionOf(field)], formOf(hint)))];
  const isEngines = ({ name }: Flag): boolean => engine.some((flag) => flag.name === name);
  const flags = [...engine, ...ofApi.map((flag): Flag => (isEngines(flag) ? flag : { ...flag, apiOnly: true }))];
  return {
    flags: scope.classes.has('EnableDisableAction') ? flags.flatMap(withInverse) : flags,
    fields,
    variables: vllmVariables(scope, modules['vllm/envs.py']),
  };
}

/** A program that declares each flag with a call. */
function plainParser(distribution: string, modules: RegExp): Extractor {
  const formOf = ({ func }: Node): Form => ({ type: nameOf(func).includes('negatable') ? 'negatable' : 'string' });
  const read: Extractor['read'] = (trees) => {
    // Once Dynamo's frontend has a file for its flags, those left in its main file are a chat processor's.
    const own = omit(trees, (path) => path.endsWith('/main.py') && path.replace('main', 'frontend_args') in trees);
    return { flags: addedFlags(new Scope(Object.values(own)), own, formOf) };
  };
  return { distribution, modules, read };
}

/** Dynamo's workers have declared their flags in several ways, and only their names are needed. */
function dynamoWorker(engine: string): Extractor {
  const shared = String.raw`common/(config_dump/config_dumper|configuration/groups/(?!ai._perf)\w+_args)`;
  return {
    distribution: 'ai-dynamo',
    modules: new RegExp(String.raw`^dynamo/(${engine}/(backend_)?args|${shared})\.py$`),
    read(modules) {
      const takesRouterFlags = descendants(modules, 'Name').some(({ id }) => id === 'parse_worker_router_config');
      const own = Object.entries(modules).filter(([path]) => takesRouterFlags || !path.endsWith('router_args.py'));
      const words = descendants(own, 'Constant').map(({ constant }) => String(constant));
      const options = words.filter((word) => /^--[a-z][a-z0-9-]*[a-z0-9]$/.test(word));
      return { flags: options.flatMap((word) => named([word], { type: 'any' })) };
    },
  };
}

export const extractors: Readonly<Record<Package, Extractor>> = {
  sglang: {
    distribution: 'sglang',
    modules: /^sglang\/srt\/(server_args|environ|configs\/unlimited_ocr_v2|arg_groups\/(choices|fields\/\w+))\.py$/,
    variables: /\bSGLANG_[A-Z0-9_]*[A-Z0-9]\b/,
    read: ({ 'sglang/srt/environ.py': environ, ...modules }) => ({
      flags: sglangFlags(modules),
      variables: sglangVariables(environ),
    }),
  },
  vllm: {
    distribution: 'vllm',
    modules: /^vllm\/(envs|config\/\w+|engine\/arg_utils|utils\/argparse_utils|entrypoints\/\w+\/cli_args)\.py$/,
    variables: /\bVLLM_[A-Z0-9_]*[A-Z0-9]\b/,
    read: readVllm,
  },
  'sglang-router': plainParser('sglang-router', /^sglang_router\/router_args\.py$/),
  'vllm-router': plainParser('vllm-router', /^vllm_router\/router_args\.py$/),
  'dynamo-frontend': plainParser(
    'ai-dynamo',
    /^dynamo\/(frontend\/(main|frontend_args)|common\/(config_dump\/config_dumper|configuration\/groups\/(\w*router|ai._perf)_args))\.py$/,
  ),
  'dynamo-sglang': dynamoWorker('sglang'),
  'dynamo-vllm': dynamoWorker('vllm'),
};

export function releaseOf(name: Package, wheel: Wheel): Release {
  const { flags, fields = [], variables = [] } = extractors[name].read(wheel.modules);
  const declared = new Map(variables.map((variable) => [variable.name, variable]));
  return { flags, fields, variables: wheel.variables.map((word) => declared.get(word) ?? { name: word }) };
}

import { type Flag, type Package, withInverse } from '../../../dsl/flags/catalogue.js';
import { addedFlags, type Form, formOfHint, formOfKeywords, named, optionOf } from './declarations.js';
import { descendants, fieldsOf, keyword, nameOf, type Node, Scope, subscripts } from './python.js';
import type { Wheel, WheelQuery } from './wheel.js';

interface Extractor extends WheelQuery {
  flags(modules: Wheel['modules']): Flag[];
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
function vllmFlags(modules: Wheel['modules']): Flag[] {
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
  const added = addedFlags(scope, parsers, ({ keywords = [] }) => {
    const [spread] = keywords.filter(({ arg }) => arg === null).flatMap((each) => descendants(each, 'Subscript'));
    const field = String(spread?.slice?.constant);
    return singledOut.includes(field)
      ? { type: 'any' }
      : formOf(fieldsOf(configs.get(nameOf(spread?.value))).get(field));
  });
  const frontend = ['BaseFrontendArgs', 'FrontendArgs'].flatMap((name) => [...fieldsOf(scope.classes.get(name))]);
  const flags = [...added, ...frontend.flatMap(([field, hint]) => named([optionOf(field)], formOf(hint)))];
  return scope.classes.has('EnableDisableAction') ? flags.flatMap(withInverse) : flags;
}

/** Dynamo has declared its flags in several ways, and only their names are needed. */
function dynamoFlags(modules: Wheel['modules']): Flag[] {
  return descendants(modules, 'Constant')
    .map(({ constant }) => String(constant))
    .filter((word) => /^--[a-z][a-z0-9-]*[a-z0-9]$/.test(word))
    .flatMap((word) => named([word], { type: 'any' }));
}

export const extractors: Readonly<Record<Package, Extractor>> = {
  sglang: {
    distribution: 'sglang',
    modules: /^sglang\/srt\/(server_args|configs\/unlimited_ocr_v2|arg_groups\/(choices|fields\/\w+))\.py$/,
    variables: /\bSGLANG_[A-Z0-9_]*[A-Z0-9]\b/,
    flags: sglangFlags,
  },
  vllm: {
    distribution: 'vllm',
    modules: /^vllm\/(config\/\w+|engine\/arg_utils|utils\/argparse_utils|entrypoints\/\w+\/cli_args)\.py$/,
    variables: /\bVLLM_[A-Z0-9_]*[A-Z0-9]\b/,
    flags: vllmFlags,
  },
  dynamo: {
    distribution: 'ai-dynamo',
    modules:
      /^dynamo\/((sglang|vllm)\/(backend_)?args|common\/(config_dump\/config_dumper|configuration\/groups\/runtime_args))\.py$/,
    flags: dynamoFlags,
  },
};

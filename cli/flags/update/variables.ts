/** The forms that engines declare for their environment variables. */
import type { Setting } from '../../../dsl/flags/catalogue.js';
import { descendants, keyword, nameOf, type Node, type Scope } from './python.js';

const types: Readonly<Record<string, Setting['type']>> = {
  int: 'int',
  float: 'number',
  EnvInt: 'int',
  EnvFloat: 'number',
};

/** SGLang writes `NAME = EnvInt(4)`. */
export function sglangVariables(environ: Node | undefined): Setting[] {
  return descendants(environ, 'Assign').map(({ targets, value }) => ({
    name: nameOf(targets?.[0]),
    type: types[nameOf(value?.func)],
  }));
}

/** The conversion that `int(os.getenv(...))` or `bool(int(os.getenv(...)))` applies to the text itself. */
function conversionOf(node: Node | undefined): Setting['type'] {
  const [inner] = node?.is === 'Call' ? (node.args ?? []) : [];
  if (nameOf(node?.func) === 'bool') return conversionOf(inner);
  return /^(getenv|get)$/.test(nameOf(inner?.func)) ? types[nameOf(node?.func)] : undefined;
}

/** vLLM has a dictionary from each name to the function that reads it. */
export function vllmVariables(scope: Scope, envs: Node | undefined): Setting[] {
  return descendants(envs, 'Dict').flatMap(({ keys = [], values = [] }) =>
    values.map((reader, index) => {
      const hasChoices = nameOf(reader.func) === 'env_with_choices' && !keyword(reader, 'case_sensitive');
      return {
        name: String(keys[index]?.constant),
        // The body of a lambda is one expression.
        type: reader.is === 'Lambda' ? conversionOf([reader.body].flat()[0]) : undefined,
        choices: hasChoices ? scope.constants(reader.args?.[2])?.sort() : undefined,
      };
    }),
  );
}

import { format, resolveConfig } from 'prettier';
import { Project } from 'ts-morph';
import { type CataloguedEngine, type Flag, spellingsOf } from '../../../dsl/flags/catalogue.js';
import type { History } from '../../../dsl/flags/history.js';
import { packagePath } from '../../../dsl/package-path.js';

/** Where the typings are kept, relative to the package. */
export const typingsFile = 'dsl/flags/data/typings.ts';

const valueTypes: Readonly<Record<Flag['type'], string>> = {
  switch: 'boolean',
  negatable: 'boolean',
  int: 'number',
  number: 'number',
  string: 'string',
  json: 'JsonObject | string',
  any: 'Json',
};

/** What a flag takes in any release. Choices are offered and not imposed, since plug-ins and nightly builds add some. */
function typeOf(rows: readonly Flag[]): string {
  const choices = [...new Set(rows.flatMap((row) => (row.type === 'string' && row.choices) || []))].sort();
  const types = rows.flatMap(({ type, list }) => {
    const one = choices.length > 0 && (type === 'string' || type === 'any') ? 'Other' : valueTypes[type];
    return list ? [one, `readonly (${one})[]`] : [one];
  });
  if (types.includes('Json')) return 'Json';
  return [...choices.map((choice) => JSON.stringify(choice)), ...new Set(types)].join(' | ');
}

export async function typingsOf(histories: Readonly<Record<CataloguedEngine, History>>): Promise<string> {
  const file = new Project({ useInMemoryFileSystem: true }).createSourceFile('typings.ts');
  file.addImportDeclaration({
    isTypeOnly: true,
    namedImports: ['Json', 'JsonObject'],
    moduleSpecifier: '../../schema/values.js',
  });
  file.addTypeAlias({
    name: 'Other',
    type: 'string & {}',
    docs: ['Any text, without hiding the choices from an editor.'],
  });
  for (const [engine, { flags }] of Object.entries(histories)) {
    const rows = new Map<string, Flag[]>();
    for (const flag of flags) for (const name of spellingsOf(flag)) rows.set(name, [...(rows.get(name) ?? []), flag]);
    file.addInterface({
      name: `${engine[0]?.toUpperCase()}${engine.slice(1)}Flags`,
      isExported: true,
      properties: [...rows.keys()]
        .sort()
        .map((name) => ({ name: JSON.stringify(name), type: typeOf(rows.get(name) ?? []) })),
    });
  }
  const text = `// Generated from the catalogues beside it. To change it, run: npm run update-flags\n${file.getFullText()}`;
  return format(text, {
    ...(await resolveConfig(packagePath(typingsFile))),
    parser: 'typescript',
    printWidth: Infinity,
  });
}

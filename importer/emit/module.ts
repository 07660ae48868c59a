import { format } from 'prettier';
import { Project, ts } from 'ts-morph';
import { byNumbers, groupBy } from '../../dsl/data.js';
import type { Setting } from '../translate/setting.js';
import type { Imported } from '../translate/translate.js';
import { chainCode, joinRoles } from './chain.js';
import { type Branch, familyTree } from './family-tree.js';
import { commonWords, Identifiers, wordsOf } from './identifiers.js';
import { commentCode } from './literal.js';
import * as api from '../../dsl/index.js';

const [shortValue, longValue] = [32, 64];

/**
 * A flag that most siblings give both roles alike is stated for all roles. Where the roles usually differ, a chance
 * match stays with each role, so that it can still be shared with siblings.
 */
function withRolesJoined(family: readonly Imported[]): Imported[] {
  const keyOf = ({ method, path }: Setting): string => JSON.stringify([method, path]);
  const disaggregated = family.filter(({ settings }) => settings.some(({ method }) => method === 'disagg'));
  const uses = groupBy(
    disaggregated.flatMap(({ settings }) => joinRoles(settings)),
    keyOf,
  );
  const usuallyAlike = new Set(
    [...uses].flatMap(([key, all]) => (all.filter(({ subject }) => !subject).length * 3 >= all.length ? key : [])),
  );
  return family.map((one) => ({ ...one, settings: joinRoles(one.settings, (some) => usuallyAlike.has(keyOf(some))) }));
}

const everyBranch = (branch: Branch<Imported>): Branch<Imported>[] => [branch, ...branch.children.flatMap(everyBranch)];

/** Names each image, model and long value that the module would otherwise spell twice. */
function constantsOf(root: Branch<Imported>, identifiers: Identifiers): Map<string, string> {
  const values = everyBranch(root).flatMap(({ settings }) => joinRoles(settings));
  const isNameable = ({ method, path, code }: Setting): boolean =>
    method === 'image' || method === 'model' ? code.length > shortValue : path.length > 0 && code.length > longValue;
  const repeated = [...groupBy(values, ({ code }) => code).values()].flatMap(
    (uses) => (uses.length > 1 && uses.find(isNameable)) || [],
  );
  const constants = [...groupBy(repeated, ({ path, method }) => path.at(-1) ?? method)].flatMap(([key, namesakes]) => {
    const shared = commonWords(namesakes.map(({ code }) => wordsOf(code)));
    return namesakes.map(({ code }) => {
      const own = wordsOf(code).filter((word) => !shared.includes(word) && word.length <= 12);
      return [code, identifiers.claim([...wordsOf(key), ...own.slice(0, 2)], 'value')] as const;
    });
  });
  return new Map(constants);
}

/** A base is named for what its benchmarks have in common and their other siblings lack. */
function baseWords({ members, settings }: Branch<Imported>, parent: Branch<Imported>): string[] {
  const common = commonWords(members.map(({ traits }) => traits));
  const words: string[] = [];
  let rivals = parent.members.filter((member) => !members.includes(member));
  while (words.length < 2) {
    const rivalsWith = (word: string): Imported[] => rivals.filter(({ traits }) => traits.includes(word));
    const [word] = common.toSorted((a, b) => rivalsWith(a).length - rivalsWith(b).length);
    if (word === undefined || rivalsWith(word).length === rivals.length) break;
    words.push(word);
    rivals = rivalsWith(word);
  }
  const [first] = [...settings.filter(({ method }) => method === 'flags'), ...settings];
  if (words.length === 0) return wordsOf(first?.path.at(-1) ?? first?.method ?? '').slice(-3);
  return common.filter((word) => words.includes(word));
}

function statementsOf(family: readonly Imported[], start: string): string[] {
  const root = familyTree(withRolesJoined(family));
  const identifiers = new Identifiers();
  const constants = constantsOf(root, identifiers);
  const shared = family.length > 1 ? commonWords(family.map(({ name }) => wordsOf(name))) : [];
  const familyWords = [...shared, ...wordsOf(family[0]?.family ?? '')];

  const declare = (branch: Branch<Imported>, from: string, kinds: readonly string[]): string[] => {
    const isBase = branch.children.length > 0;
    const own = wordsOf(branch.members[0]?.name ?? '').filter((word) => !familyWords.includes(word));
    const name = identifiers.claim(isBase ? [...kinds, 'base'] : own, 'benchmark');
    const about = branch.settings.find(({ method }) => method === 'about');
    const chain = chainCode(branch.settings.map((one) => ({ ...one, code: constants.get(one.code) ?? one.code })));
    return [
      `${about ? commentCode(about.code) : ''}${isBase ? '' : 'export '}const ${name} = ${from}${chain};`,
      ...branch.children.flatMap((child) =>
        declare(child, name, child.children.length > 0 ? [...baseWords(child, branch), ...kinds].slice(0, 3) : []),
      ),
    ];
  };
  const declarations = [...constants].map(([code, name]) => `const ${name} = ${code};`).join('\n');
  return [declarations, ...declare(root, start, [])];
}

/** The source of one module: a family of benchmarks on one cluster, forked from shared bases. */
export async function moduleOf(family: readonly [Imported, ...Imported[]]): Promise<string> {
  const start = `cluster(${family[0].cluster}).bare()`;
  const text = `\n${statementsOf(family, start).join('\n\n')}`;
  const source = new Project({ useInMemoryFileSystem: true, skipLoadingLibFiles: true }).createSourceFile('m.ts', text);

  const used = new Set<string>();
  const collect = (node: ts.Node): void => {
    const isReference = ts.isIdentifier(node) && (node.parent as { name?: ts.Node }).name !== node;
    if (isReference && node.text in api) used.add(node.text);
    node.forEachChild(collect);
  };
  collect(source.compilerNode);
  source.insertStatements(0, `import { ${[...used].sort(byNumbers).join(', ')} } from 'benchsmith';\n`);
  return format(source.getFullText(), { parser: 'babel-ts', singleQuote: true, printWidth: 120 });
}

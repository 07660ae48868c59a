// Names exports and bases for what they run: `dep4x2_dep16_8k1k_mtp`, `base_disagg_dep_8k1k`.
import { groupBy } from '../../dsl/data.js';
import type { Imported } from '../translate/translate.js';
import type { Branch } from './family-tree.js';
import { commonWords, type Identifiers, wordsOf } from './identifiers.js';
import type { Definition } from './sweep.js';

type Named = Branch<Definition>;

const variantsOf = ({ members }: Named): Imported[] => members.flatMap(({ variants }) => variants);

/** Ways to say a topology, the most exact first. */
const topologies: ((one: Imported) => string[])[] = [
  ({ traits }) => traits.roles.map(({ layout, workers }) => (workers > 1 ? `${layout}x${workers}` : layout)),
  ({ traits }) => traits.roles.map(({ layout }) => layout),
  ({ traits }) => [traits.roles.length > 1 ? 'disagg' : 'agg', traits.roles.at(-1)!.layout],
  ({ traits }) => [traits.roles.length > 1 ? 'disagg' : 'agg', traits.roles.at(-1)!.layout.replace(/\d.*/, '')],
  ({ traits }) => [traits.roles.length > 1 ? 'disagg' : 'agg'],
];

function kindOf(branch: Named): string[] {
  const all = variantsOf(branch);
  const isShared = (say: (one: Imported) => string[]): boolean => new Set(all.map((one) => say(one).join())).size === 1;
  const axes = branch.members[0]?.loop?.axes.slice(0, 3) ?? [];
  const words = [
    ...(topologies.find(isShared)?.(all[0]!) ?? []),
    ...commonWords(all.map(({ traits }) => [traits.workload, traits.speculation ?? ''])),
  ];
  return branch.children.length > 0 ? ['base', ...words] : [...words, ...(axes.length > 0 ? ['by', ...axes] : [])];
}

function loadOf(branch: Named): string[] {
  const conc = variantsOf(branch).flatMap(({ traits }) => traits.conc);
  const [least, most] = [Math.min(...conc), Math.max(...conc)];
  return conc.length === 0 ? [] : [least === most ? `c${most}` : `c${least}to${most}`];
}

/** The words of its recipes' names that the others lack. */
function ownWords(branch: Named, namesakes: readonly Named[]): string[] {
  const wordsIn = (one: Named): string[] => commonWords(variantsOf(one).map(({ name }) => wordsOf(name)));
  const shared = [...commonWords(namesakes.map(wordsIn)), ...kindOf(branch), ...loadOf(branch)];
  return wordsIn(branch)
    .filter((word) => !shared.includes(word) && /\D/.test(word))
    .slice(0, 2);
}

/** Layout and workload, and then only as much as tells a branch from its namesakes. */
export function branchNames(branches: readonly Named[], identifiers: Identifiers): Map<Named, string> {
  const words = new Map(branches.map((one, index) => [one, index === 0 && one.children[0] ? ['base'] : kindOf(one)]));
  for (const detail of [loadOf, ownWords]) {
    for (const namesakes of groupBy(branches, (one) => words.get(one)!.join()).values()) {
      const details = namesakes.map((one) => detail(one, namesakes));
      if (new Set(details.map(String)).size === 1) continue;
      for (const [index, one] of namesakes.entries()) if (one !== branches[0]) words.get(one)!.push(...details[index]!);
    }
  }
  return new Map([...words].map(([one, own]) => [one, identifiers.claimSpaced(own, 'sweep')]));
}

import { type Flag, spellingsOf } from './catalogue.js';

/** Looks flags up as Python's argparse does. */
export class FlagTable {
  readonly #bySpelling = new Map<string, Flag>();

  /** Where two flags share a spelling, the later one has it. */
  constructor(flags: readonly Flag[]) {
    for (const flag of flags) {
      for (const spelling of spellingsOf(flag)) {
        this.#bySpelling.set(spelling, flag);
        if (flag.type === 'negatable')
          this.#bySpelling.set(`no-${spelling}`, { name: `no-${flag.name}`, type: 'switch' });
      }
    }
  }

  get spellings(): string[] {
    return [...this.#bySpelling.keys()];
  }

  exact(spelling: string): Flag | undefined {
    return this.#bySpelling.get(spelling);
  }

  /** The flag spelt so, or else every flag that it abbreviates. An engine needs exactly one. */
  matches(spelling: string): Flag[] {
    const exact = this.exact(spelling);
    if (exact) return [exact];
    const isKin = (each: string): boolean => each.endsWith('*') && spelling.startsWith(each.slice(0, -1));
    const family = this.spellings.find(isKin);
    if (family) return [{ name: spelling, type: 'any' }];
    const longer = [...this.#bySpelling].filter(([each]) => each.startsWith(spelling));
    return [...new Map(longer.map(([, flag]) => [flag.name, flag])).values()];
  }
}

import { ts } from 'ts-morph';
import * as api from '../../dsl/index.js';

/** Hands out the constant names of one module, each valid and used once. */
export class Identifiers {
  readonly #taken = new Set([...Object.keys(api), 'arguments', 'eval', 'undefined', 'exports', 'require', 'module']);

  constructor(taken: readonly string[] = []) {
    for (const name of taken) this.#taken.add(name);
  }

  isFree(name: string): boolean {
    return !this.#taken.has(name) && !isKeyword(name);
  }

  /** `['8k1k', 'low', 'latency']` gives `lowLatency8k1k`. `fallback` leads where no word can. */
  claim(words: readonly string[], fallback: string): string {
    const plain = words.map((word) => word.replace(/[^a-z\d]/gi, '')).filter(Boolean);
    const start = plain.findIndex((word) => /^[a-z]/i.test(word));
    const ordered = start < 0 ? [fallback, ...plain] : [...plain.slice(start), ...plain.slice(0, start)];
    return this.#take(ordered.reduce(join));
  }

  /** `['tp8', '8k1k']` gives `tp8_8k1k`, for words that would run together. */
  claimSpaced(words: readonly string[], fallback: string): string {
    const plain = words.map((word) => word.replace(/\W/g, '')).filter(Boolean);
    return this.#take((/^[a-z]/i.test(plain[0] ?? '') ? plain : [fallback, ...plain]).join('_'));
  }

  #take(wanted: string): string {
    let name = wanted;
    for (let copy = 2; !this.isFree(name); copy++) name = `${wanted}_${copy}`;
    this.#taken.add(name);
    return name;
  }
}

function join(name: string, word: string): string {
  return name + (/\d$/.test(name) && /^\d/.test(word) ? '_' : '') + word.charAt(0).toUpperCase() + word.slice(1);
}

function isKeyword(name: string): boolean {
  const scanner = ts.createScanner(ts.ScriptTarget.Latest, true, undefined, name);
  return scanner.scan() !== ts.SyntaxKind.Identifier;
}

export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[a-z\d]+(\.\d+)?/g) ?? [];
}

/** The words that every list has, in the order of the first. */
export function commonWords(lists: readonly (readonly string[])[]): string[] {
  return [...new Set(lists[0])].filter((word) => lists.every((list) => list.includes(word)));
}

import type { Argv, TextEnv } from '../../dsl/launch/launch.js';
import { partsOf, type Text } from '../../dsl/launch/text.js';
import { quote } from '../quote.js';

export function words(...values: readonly (Text | number)[]): string {
  return values.map((value) => quote(typeof value === 'number' ? String(value) : value)).join(' ');
}

/** An option and its value, or nothing where there is no value. */
export function option(name: string, value: Text | number | undefined): string[] {
  return value === undefined || value === '' ? [] : [words(name, value)];
}

/** A command that goes on over several lines, each of them already quoted. */
export function call(...lines: readonly string[]): string {
  return lines.join(' \\\n  ');
}

/** Quoted whole where it must be quoted at all, which ShellCheck prefers in an array. */
export function envLines(env: TextEnv): string[] {
  return Object.entries(env).map(([name, value]) => quote([`${name}=`, ...partsOf(value)]));
}

export function argvLines(argv: Argv): string[] {
  return argv.map((line) => words(...line));
}

/** A bash array. An empty one is neither defined nor used. */
export interface ShellArray {
  readonly definition: readonly string[];
  readonly use: readonly string[];
}

export function array(name: string, lines: readonly string[]): ShellArray {
  if (lines.length === 0) return { definition: [], use: [] };
  // Each other character has a spelling of its own, so that `a.b` and `a-b` stay apart.
  const variable = name.replace(/^\d|\W/g, (character) => `_${character.charCodeAt(0).toString(16)}`);
  return { definition: [`${variable}=(`, ...lines.map((line) => `  ${line}`), ')'], use: [`"\${${variable}[@]}"`] };
}

// Finds one expression of a sweep's axes that gives each of its recipes its own value.
import { groupBy } from '../../dsl/data.js';
import * as api from '../../dsl/index.js';
import type { JsonObject } from '../../dsl/schema/values.js';
import { literal } from './literal.js';

/** The source of a value, in the recipe that has these values on the axes. */
export interface Sample {
  readonly values: JsonObject;
  readonly code: string;
}

export interface Scope {
  /** The variable that holds each axis. */
  readonly variables: ReadonlyMap<string, string>;
  /** The texts of the sweep's template, with their `{axis}` placeholders. */
  readonly templates: readonly string[];
}

/** An expression's source, and the source of what it comes to. */
interface Formula {
  readonly code: string;
  at(values: JsonObject): string;
}

const tokensOf = (code: string): string[] => code.match(/"(?:[^"\\]|\\.)*":?|-?\d[\d.e+-]*|\w+|./gs) ?? [];
const isLiteral = (token: string): boolean => /^(".*"|-?\d.*|true|false)$/s.test(token);
const skeletonOf = ({ code }: Sample): string => JSON.stringify(tokensOf(code).map((one) => isLiteral(one) || one));

function constant([first]: readonly Sample[]): Formula[] {
  return [{ code: first!.code, at: () => first!.code }];
}

function axes(_: readonly Sample[], { variables }: Scope): Formula[] {
  return [...variables].map(([axis, code]) => ({ code, at: (values) => literal(values[axis]) }));
}

function texts([first]: readonly Sample[], { variables, templates }: Scope): Formula[] {
  // JavaScript prints these as Python does.
  const isPrintable = (axis: string): boolean => /^(string|number)$/.test(typeof first!.values[axis]);
  const codeOf = (part: string): string =>
    /^\{.*\}$/.test(part) && isPrintable(part.slice(1, -1))
      ? `\${${variables.get(part.slice(1, -1))}}`
      : JSON.stringify(part).slice(1, -1).replace(/[`$]/g, '\\$&');
  return templates.map((text) => ({
    code: `\`${text
      .split(/(\{[^{}]+\})/)
      .map(codeOf)
      .join('')}\``,
    at: (values) =>
      literal(text.replace(/\{([^{}]+)\}/g, (part, axis: string) => (isPrintable(axis) ? String(values[axis]) : part))),
  }));
}

function conditionals(samples: readonly Sample[], { variables }: Scope): Formula[] {
  return [...variables].flatMap(([axis, variable]) => {
    if (samples.some(({ values }) => values[axis] !== null && typeof values[axis] === 'object')) return [];
    const outcomes = new Map(samples.map(({ values, code }) => [values[axis], code]));
    const cases = [...groupBy(outcomes, ([, code]) => code)].sort(([, a], [, b]) => a.length - b.length);
    const code = cases.map(([outcome, when], index) => {
      const test = when.map(([value]) => `${variable} === ${literal(value)}`).join(' || ');
      return index < cases.length - 1 ? `${test} ? ${outcome}` : outcome;
    });
    return { code: code.join(' : '), at: (values: JsonObject) => outcomes.get(values[axis]) ?? '' };
  });
}

type Kind = (samples: readonly Sample[], scope: Scope) => Formula[];

function firstFit(kinds: readonly Kind[], samples: readonly Sample[], scope: Scope): Formula | undefined {
  const fits = ({ at }: Formula): boolean => samples.every(({ values, code }) => at(values) === code);
  return kinds.flatMap((kind) => kind(samples, scope)).find(fits);
}

/** A formula for each literal of the samples that are written as the longest is. */
function pieceByPiece(kinds: readonly Kind[], samples: readonly Sample[], scope: Scope): Formula | undefined {
  const longest = samples.reduce((a, b) => (b.code.length > a.code.length ? b : a));
  const skeleton = skeletonOf(longest);
  const peers = samples.filter((one) => skeletonOf(one) === skeleton).map((one) => [one, tokensOf(one.code)] as const);
  const pieces = tokensOf(longest.code).map((token, index) => {
    const own = peers.map(([{ values }, tokens]) => ({ values, code: tokens[index]! }));
    return firstFit(isLiteral(token) ? kinds : [constant], own, scope);
  });
  if (!pieces.every((piece) => piece !== undefined)) return undefined;
  return { code: pieces.map(({ code }) => code).join(''), at: (values) => pieces.map(({ at }) => at(values)).join('') };
}

/** Sizes are arguments, and a size of 1 changes nothing. */
const spelledOut = (layout: string): string =>
  layout
    .replace(/\b(tp|tep|dep)(\d+)\b/g, '$1($2)')
    .replace(/\b[td]ep\(1\)/g, 'tp(1)')
    .replace(/\.(workers|ep|pp|dcp|pcp|dpAttention)\(1\)/g, '');
const shortened = (layout: string): string =>
  layout.replace(/\b(tp|tep|dep)\((\d+)\)/g, (call, kind: string, size: string) =>
    kind + size in api ? kind + size : call,
  );

function isOneArgument({ code }: Sample): boolean {
  let depth = 0;
  const tokens = tokensOf(code);
  return (
    tokens.length > 0 &&
    tokens.every(
      (token) => (depth += Number('([{'.includes(token)) - Number(')]}'.includes(token))) > 0 || token !== ',',
    )
  );
}

/** The plainest source that gives every sample its value, if there is one. */
export function expressionFor(given: readonly Sample[], scope: Scope, isLayout: boolean): string | undefined {
  const whole = firstFit([constant, axes], given, scope);
  if (whole) return whole.code;
  const plain = isLayout ? spelledOut : (code: string) => code;
  const samples = given.map(({ values, code }) => ({ values, code: plain(code) }));
  const attempts = [
    [constant, axes, texts],
    // Where all but one sample leave a size out, that one alone looks constant.
    [axes, constant, texts],
    [constant, axes, texts, conditionals],
  ];
  for (const kinds of attempts) {
    const formula = pieceByPiece(kinds, samples, scope);
    if (formula && samples.every(({ values, code }) => plain(formula.at(values)) === code))
      return isLayout ? shortened(formula.code) : formula.code;
  }
  return given.every(isOneArgument) ? firstFit([conditionals], given, scope)?.code : undefined;
}

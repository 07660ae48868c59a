import { error, type Finding, warning } from '../finding.js';
import type { Json } from '../schema/values.js';
import type { Setting } from './catalogue.js';
import { splitFlag } from './names.js';
import type { KnownParser } from './parsers.js';

/** What a flag takes, if this value is not that. */
function expectation(
  { type = 'any', list, choices }: Setting & { readonly list?: true },
  value: Json,
): string | undefined {
  if (type === 'switch' || type === 'negatable') return value === true ? undefined : 'no value';
  if (type === 'any' && !choices) return undefined;
  if (value === true) return 'a value';
  if (Array.isArray(value) && value.length > 1 && !list && type !== 'json') return 'one value';
  const items: readonly Json[] = Array.isArray(value) ? value : [value];
  if (choices && !items.every((item) => choices.includes(String(item)))) return `one of ${choices.join(', ')}`;
  if (type === 'int' && !items.every((item) => Number.isInteger(item) || /^[-+]?[\d_]+$/.test(String(item))))
    return 'a whole number';
  if (type === 'number' && items.some((item) => Number.isNaN(Number(item)) && !/^-?inf$/.test(String(item))))
    return 'a number';
  return undefined;
}

export function judge(known: KnownParser, flag: string, value: Json): Finding | undefined {
  const [spelling, path] = splitFlag(flag);
  const verdict = known.flag(spelling);
  if (typeof verdict === 'string') return warning('unknown-flag', flag, verdict);
  const expected = path ? [] : verdict.map((definition) => expectation(definition, value));
  if (expected.length === 0 || expected.includes(undefined)) return undefined;
  if (expected[0] === 'no value' && /^(true|false)$/i.test(String(value))) {
    const remedy = `Write ${String(value).toLowerCase()} without quotes.`;
    return error(
      'flag-value',
      flag,
      `${flag} is a switch, so ${known.label} refuses the text "${String(value)}" after it.`,
      remedy,
    );
  }
  // Without a catalogue, the image may be newer than any choice that is known.
  if (!known.isExact) return undefined;
  return warning(
    'flag-value',
    flag,
    `In ${known.label}, ${flag} takes ${expected[0]}, not ${JSON.stringify(value)}. Change the value.`,
  );
}

export function judgeVariable(
  forms: readonly Setting[],
  label: string,
  name: string,
  value: string,
): Finding | undefined {
  const expected = forms.map((form) => expectation(form, value.trim()));
  if (value === '' || expected.length === 0 || expected.includes(undefined)) return undefined;
  const remedy = /^(true|false)$/i.test(value) ? 'Write 1 or 0.' : 'Change the value.';
  return warning('variable-value', name, `In ${label}, ${name} takes ${expected[0]}, not "${value}".`, remedy);
}

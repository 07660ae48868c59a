import { groupBy } from '../../dsl/data.js';
import { methods, type Setting } from '../translate/setting.js';
import { commentCode, keyCode, literal } from './literal.js';

function objectCode(settings: readonly Setting[], depth: number): string {
  const properties = [...groupBy(settings, ({ path }) => path[depth] ?? '')].map(([key, group]) => {
    const [{ path, code, comment }] = group;
    if (path.length > depth + 1) return `${keyCode(key)}: ${objectCode(group, depth + 1)}`;
    const property =
      keyCode(key) === code && !/^("|true|false|null|undefined)/.test(code) ? code : `${keyCode(key)}: ${code}`;
    return comment ? `\n${commentCode(comment)}${property}` : property;
  });
  return `{ ${properties.join(', ')} }`;
}

const callOf = (method: Setting['method']): string => (method === 'evalFlags' ? 'flags' : method);

function callCode(settings: readonly [Setting, ...Setting[]]): string {
  const [{ method, subject }] = settings;
  const keyed = settings.filter(({ path }) => path.length > 0);
  const rest = keyed.length > 0 ? objectCode(keyed, 0) : settings[0].code;
  return `.${callOf(method)}(${[subject && literal(subject), rest].filter(Boolean).join(', ')})`;
}

/** States once for all roles what prefill and decode both state. */
export function joinRoles(
  settings: readonly Setting[],
  isWanted: (setting: Setting) => boolean = () => true,
): Setting[] {
  const isPerRole = (one: Setting): boolean => /^(flags|env)$/.test(callOf(one.method)) && isWanted(one);
  const alike = groupBy(settings, (one) => (isPerRole(one) ? JSON.stringify([one.method, one.path, one.code]) : one));
  return [...alike.values()].map(([first, second]) =>
    second ? { ...first, subject: undefined, comment: first.comment ?? second.comment } : first,
  );
}

/** Builder calls in a fixed order, with what is for all roles ahead of what is for one. */
export function chainCode(settings: readonly Setting[]): string {
  const rank = ({ method, subject }: Setting): number =>
    methods.findIndex((known) => known === callOf(method)) * 3 + (subject ? 1 + Number(subject === 'decode') : 0);
  const calls = joinRoles(settings.filter(({ method }) => method !== 'about')).sort((a, b) => rank(a) - rank(b));
  return [...groupBy(calls, ({ method, subject }) => `${method} ${subject}`).values()].map(callCode).join('');
}

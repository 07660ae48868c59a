import { joinText, text, type Text } from './text.js';

class Embedded {
  constructor(readonly text: Text) {}
}

/** JSON in which some strings are known only in the job. Fields that are undefined are left out. */
export type TextJson =
  string | number | boolean | null | Embedded | readonly TextJson[] | { readonly [key: string]: TextJson | undefined };

/** Makes text with references in it a value. In JSON it is not escaped, so it suits addresses and names. */
export const embed = (value: Text): TextJson => new Embedded(value);

function jsonText(value: TextJson): Text {
  if (value instanceof Embedded) return text`"${value.text}"`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return text`[${joinText(value.map(jsonText), ',')}]`;
  const fields = Object.entries(value).flatMap(([key, field]) =>
    field === undefined ? [] : [text`${JSON.stringify(key)}:${jsonText(field)}`],
  );
  return text`{${joinText(fields, ',')}}`;
}

/** A value as one word: text as it is, and anything else as JSON. */
export function wordOf(value: TextJson): Text {
  if (typeof value === 'string') return value;
  if (value instanceof Embedded) return value.text;
  const word = jsonText(value);
  return Array.isArray(word) && word.every((part) => typeof part === 'string') ? word.join('') : word;
}

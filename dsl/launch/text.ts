/** Something that only the running job knows. Nodes are numbered from 0 in the job's own order. */
export type Ref =
  | { readonly ref: 'address' | 'host'; readonly node: number }
  | { readonly ref: 'jobId' }
  /** The start of a path on a node's own disk that no other job uses, on any cluster. */
  | { readonly ref: 'temp' }
  /** The job's log folder, as a process sees it: `/logs` in a container. */
  | { readonly ref: 'logs' }
  /** `generated/runtime/`, as a process sees it: `/benchsmith` in a container. */
  | { readonly ref: 'runtime' }
  /** The folder on the host that holds `generated/`, which `./` paths start from. */
  | { readonly ref: 'project' };

/** Literal text, or text with references in it. It stays one word, whatever it holds. */
export type Text = string | Ref | readonly (string | Ref)[];

export const logs: Ref = { ref: 'logs' };
export const runtime: Ref = { ref: 'runtime' };
export const jobId: Ref = { ref: 'jobId' };
export const address = (node: number): Ref => ({ ref: 'address', node });
export const host = (node: number): Ref => ({ ref: 'host', node });

export function partsOf(value: Text): readonly (string | Ref)[] {
  return typeof value === 'string' || 'ref' in value ? [value] : value;
}

/** Joins literals and references: text`http://${address(0)}:${8000}`. */
export function text(literals: TemplateStringsArray, ...values: readonly (Text | number)[]): Text {
  return literals.flatMap((literal, index) => {
    const value = values[index] ?? '';
    return [literal, ...partsOf(typeof value === 'number' ? String(value) : value)].filter((part) => part !== '');
  });
}

/** For a process's `tempFolder`. */
export const tempFolderOf = (process: string): Text => [{ ref: 'temp' }, `-${process}`];

export function joinText(values: readonly Text[], separator: string): Text {
  return values.flatMap((value, index) => (index === 0 ? partsOf(value) : [separator, ...partsOf(value)]));
}

/** A path from a cluster profile, as the host sees it. */
export function hostPath(path: string): Text {
  return path.startsWith('./') ? [{ ref: 'project' }, path.slice(1)] : path;
}

export const httpUrl = (node: number, port: number, path = ''): Text => text`http://${address(node)}:${port}${path}`;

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

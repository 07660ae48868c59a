import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { isObject } from '../../data.js';
import { yamlLimits } from '../../limits.js';
import { Problem, type Remark } from '../../problem.js';
import type { Json } from '../../schema/values.js';
import { plainScalar, taggedScalar } from './scalar.js';
import { parseSyntax, type Syntax } from './syntax.js';

const mebibyte = 2 ** 20;

/** Where a key or list item was written, and the comment above or beside it. */
export interface Mark {
  readonly line: number;
  readonly comment?: string;
}

export interface YamlFile {
  /** What PyYAML's `safe_load` gives, except that keys and dates are text. An alias shares its anchor's value. */
  readonly value: Json;
  /** One for each repeated key. */
  readonly warnings: readonly Remark[];
  markAt(path: readonly (string | number)[]): Mark | undefined;
}

interface Built extends Mark {
  readonly value: Json;
  /** With aliases expanded. */
  readonly characters: number;
  readonly depth: number;
  readonly children: ReadonlyMap<string, Built>;
}

const repeatedMerge =
  '<< is repeated. All are merged, as in PyYAML 6.0.3, but 6.0.5 keeps only the last. Write <<: [*first, *second].';

const isMergeKey = (key: ParsedNode): boolean => isScalar(key) && key.type === 'PLAIN' && key.value === '<<';

class Composer {
  readonly warnings: Remark[] = [];
  readonly #anchors = new Map<string, Built>();

  constructor(
    private readonly file: string,
    private readonly syntax: Syntax,
    private readonly isIntact: boolean,
  ) {}

  build(node: ParsedNode | null, line: number): Built {
    if (!node) return this.#leaf(null, line);
    const here = this.syntax.lineAt(node.range[0]);
    if (isAlias(node)) {
      const target = this.#anchors.get(node.source);
      return target ?? this.#fail(here, `*${node.source} has no complete &${node.source} before it. Define it first.`);
    }
    if (node.anchor && this.#anchors.has(node.anchor)) {
      this.#fail(here, `The anchor &${node.anchor} is defined twice, which PyYAML refuses. Rename one.`);
    }
    const built = this.#content(node, here);
    if (node.anchor) this.#anchors.set(node.anchor, built);
    return built;
  }

  #content(node: ParsedNode, line: number): Built {
    if (isScalar(node)) return this.#leaf(this.#scalar(node, line), line);
    if (node.tag && !/:(map|seq)$/.test(node.tag)) this.#fail(line, `The tag ${node.tag} is unknown. Remove it.`);
    if (isMap(node)) return this.#mapping(node, line);
    const items = 'items' in node ? node.items.map((item) => this.build(item, line)) : [];
    const values = items.map(({ value }) => value);
    return this.#branch(values, new Map(items.map((item, index) => [String(index), item])), line);
  }

  #scalar({ source, tag, type }: Scalar.Parsed, line: number): Json {
    if (!this.isIntact && source.includes('\uFFFD'))
      this.#fail(line, 'This value is not valid UTF-8. Save the file as UTF-8.');
    if (!tag || tag === '!') return type === 'PLAIN' ? plainScalar(source) : source;
    const value = taggedScalar(tag, source);
    return value === undefined ? this.#fail(line, `The tag ${tag} cannot apply to this value. Remove it.`) : value;
  }

  #mapping(node: YAMLMap.Parsed, line: number): Built {
    const merged = new Map<string, Built>();
    const own = new Map<string, Built>();
    for (const [index, pair] of node.items.entries()) {
      const key = this.build(pair.key, line);
      const built = this.build(pair.value, key.line);
      if (isMergeKey(pair.key)) {
        if (merged.size > 0) this.#warn(key.line, repeatedMerge);
        // Of several mappings merged at once, the first wins.
        for (const source of Array.isArray(built.value) ? [...built.children.values()].reverse() : [built]) {
          if (!isObject(source.value))
            this.#fail(key.line, '<< takes a mapping or a list of mappings. Check its alias.');
          source.children.forEach((child, name) => merged.set(name, child));
        }
        continue;
      }
      if (key.depth > 0) this.#fail(key.line, 'A key cannot be a list or mapping. Quote text that holds { } or [ ].');
      const name = String(key.value);
      const earlier = own.get(name);
      if (earlier) this.#repeated(name, earlier, { ...built, line: key.line });
      const above = pair.key.commentBefore ?? (index === 0 ? node.commentBefore : undefined);
      const beside = isMap(pair.value) && !pair.value.flow ? undefined : pair.value?.comment;
      own.set(name, { ...built, line: key.line, comment: [above, beside].filter(Boolean).join('\n') || undefined });
    }
    const children = new Map([...merged, ...own]);
    return this.#branch(Object.fromEntries([...children].map(([name, { value }]) => [name, value])), children, line);
  }

  #repeated(name: string, earlier: Built, later: Built): void {
    const isSame = JSON.stringify(earlier.value) === JSON.stringify(later.value);
    const effect = isSame ? 'with the same value' : 'and PyYAML keeps only the last value';
    this.#warn(
      later.line,
      `${name} is set on lines ${earlier.line} and ${later.line}, ${effect}. Merge them, or remove one.`,
    );
  }

  #warn(line: number, message: string): void {
    this.warnings.push({ code: 'duplicate-key', message, place: { file: this.file, line } });
  }

  #leaf(value: Json, line: number): Built {
    return { value, line, characters: String(value).length, depth: 0, children: new Map() };
  }

  #branch(value: Json, children: ReadonlyMap<string, Built>, line: number): Built {
    let [characters, depth] = [1, 1];
    for (const [name, child] of children) {
      characters += name.length + child.characters;
      depth = Math.max(depth, child.depth + 1);
    }
    if (characters > yamlLimits.expandedMib * mebibyte) {
      const limit = `${yamlLimits.expandedMib} MiB`;
      this.#fail(line, `Aliases expand this past the limit of ${limit}. Use fewer of them.`, 'too-large');
    }
    if (depth > yamlLimits.depth)
      this.#fail(line, `Nesting passes ${yamlLimits.depth} levels. Flatten it.`, 'too-large');
    return { value, line, characters, depth, children };
  }

  #fail(line: number, message: string, code = 'invalid-yaml'): never {
    throw new Problem(code, message, { file: this.file, line });
  }
}

function checkSize(bytes: number, file: string): void {
  if (bytes <= yamlLimits.fileMib * mebibyte) return;
  const message = `The file has ${bytes} bytes, past the limit of ${yamlLimits.fileMib} MiB. Split it.`;
  throw new Problem('too-large', message, { file });
}

/**
 * Reads YAML text as PyYAML does. `file` names it in errors, which are thrown as a `Problem` with a line.
 * U+FFFD in a value is taken for a broken encoding, unless the text `isIntact`.
 */
export function readYaml(text: string, file: string, isIntact = false): YamlFile {
  checkSize(Buffer.byteLength(text), file);
  const syntax = parseSyntax(text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'), file);
  const composer = new Composer(file, syntax, isIntact);
  const root = { ...composer.build(syntax.document.contents, 1), comment: syntax.document.commentBefore ?? undefined };
  return {
    value: root.value,
    warnings: composer.warnings,
    markAt: (path) => path.reduce<Built | undefined>((built, step) => built?.children.get(String(step)), root),
  };
}

/** Reads a YAML file in UTF-8 or, given its byte order mark, UTF-16. */
export function readYamlFile(file: string): YamlFile {
  const stats = statSync(file);
  if (!stats.isFile()) throw new Problem('unreadable-file', 'This is not a plain file. Check the path.', { file });
  checkSize(stats.size, file);
  const bytes = readFileSync(file);
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  return readYaml(new TextDecoder(encoding).decode(bytes), file, isUtf8(bytes));
}

/** A node of Python's own syntax tree, with the fields that declarations of flags use. */
export interface Node {
  readonly is: string;
  readonly constant?: string | number | boolean | null;
  readonly id?: string;
  readonly attr?: string;
  readonly name?: string;
  readonly arg?: string | null;
  readonly value?: Node | null;
  readonly func?: Node;
  readonly slice?: Node;
  readonly left?: Node;
  readonly right?: Node;
  readonly target?: Node;
  readonly annotation?: Node;
  readonly op?: Node;
  readonly operand?: Node;
  readonly keys?: readonly (Node | null)[];
  readonly bases?: readonly Node[];
  readonly decorator_list?: readonly Node[];
  readonly args?: readonly Node[];
  readonly keywords?: readonly Node[];
  readonly elts?: readonly Node[];
  readonly values?: readonly Node[];
  readonly targets?: readonly Node[];
  readonly body?: readonly Node[];
}

/** Every node of one kind under `root`. */
export function descendants(root: unknown, kind: string, found: Node[] = []): Node[] {
  if (typeof root !== 'object' || root === null) return found;
  if ((root as Node).is === kind) found.push(root as Node);
  for (const child of Object.values(root)) descendants(child, kind, found);
  return found;
}

/** `c`, for both `c` and `a.b.c`. */
export function nameOf(node: Node | null | undefined): string {
  return node?.id ?? node?.attr ?? '';
}

export function keyword(call: Node | undefined, name: string): Node | undefined {
  return call?.keywords?.find(({ arg }) => arg === name)?.value ?? undefined;
}

/** The items between a subscript's brackets. */
export function subscripts({ slice }: Node): readonly Node[] {
  return slice?.is === 'Tuple' ? (slice.elts ?? []) : slice ? [slice] : [];
}

/** The annotated fields of a class. */
export function fieldsOf(declaration: Node | undefined): Map<string, Node> {
  const statements = declaration?.body ?? [];
  return new Map(statements.flatMap(({ target, annotation }) => (annotation ? [[nameOf(target), annotation]] : [])));
}

/** A number as it is written, with its sign. */
export function numberIn(node: Node | undefined): number | undefined {
  const isNegative = node?.op?.is === 'USub';
  const { constant } = (isNegative ? node.operand : node) ?? {};
  return typeof constant === 'number' ? (isNegative ? -constant : constant) : undefined;
}

/** The top-level names of some modules, as if they were one. Nothing in them is run. */
export class Scope {
  readonly classes = new Map<string, Node>();
  readonly #values = new Map<string, Node | undefined>();

  constructor(modules: readonly Node[]) {
    for (const statement of modules.flatMap(({ body }) => body ?? [])) {
      const { is, name, value, target, targets } = statement;
      const assigned = nameOf(target ?? targets?.[0]);
      if (is === 'ClassDef' && name) this.classes.set(name, statement);
      // A name that is assigned twice has no one value.
      else if (assigned && value) this.#values.set(assigned, this.#values.has(assigned) ? undefined : value);
    }
  }

  /** The constants in a list, or undefined when only running the code would tell. */
  constants(node: Node | null | undefined): string[] | undefined {
    if (!node) return undefined;
    if (node.is === 'Constant') return [String(node.constant ?? 'None')];
    if (node.is === 'Name') return this.constants(this.#values.get(nameOf(node)));
    if (node.is === 'Starred') return this.constants(node.value);
    const isLiteral = node.is === 'Subscript' && nameOf(node.value) === 'Literal';
    const items = isLiteral ? subscripts(node) : node.is === 'BinOp' ? [node.left, node.right] : node.elts;
    const parts = items?.map((item) => this.constants(item));
    return parts?.every((part) => part !== undefined) ? parts.flat() : undefined;
  }

  /** The members of a union type, with aliases followed and annotations removed. */
  members(type: Node | undefined): Node[] {
    if (!type) return [];
    if (type.is === 'BinOp') return [type.left, type.right].flatMap((side) => this.members(side));
    const alias = type.is === 'Name' ? this.#values.get(nameOf(type)) : undefined;
    if (alias && alias.is !== 'Call') return this.members(alias);
    const generic = type.is === 'Subscript' ? nameOf(type.value) : '';
    if (/^(Optional|Union)$/.test(generic)) return subscripts(type).flatMap((each) => this.members(each));
    if (/^(A|Annotated|SkipValidation|InitVar)$/.test(generic)) return this.members(subscripts(type)[0]);
    return [type];
  }
}

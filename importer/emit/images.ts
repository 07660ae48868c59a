// Gives each image that several modules run one name, in a module of its own, so that a bump edits one line.
import type { Imported } from '../translate/translate.js';
import { commonWords, Identifiers, wordsOf } from './identifiers.js';

export const imagesFile = '_images.ts';

const heading =
  '// Each image that several recipes run is named here once, so that `benchsmith bump` edits one line.\n';

/** `sglang` for `lmsysorg/sglang:v0.5.16`. The tag is left out, as a bump changes it. */
export function repositoryWords(image: string): string[] {
  const parts = image.replace(/(@.*|:[^/]*|\.sqsh)$/, '').split(/[/#]/);
  const words = wordsOf(parts.findLast((part) => !/^(release|devel|dev)$/.test(part)) ?? '');
  return words.filter((word) => !/\d/.test(word)).slice(0, 2);
}

/** The text of `_images.ts`, which only ever grows: modules of earlier imports use its names. */
export class ImagesModule {
  /** By image. */
  readonly names = new Map<string, string>();
  readonly #identifiers: Identifiers;
  #text: string;

  /** New constants avoid the names in `taken`. */
  constructor(text = heading, taken: readonly string[] = []) {
    this.#text = text.replace(/(?<!\n|^)$/, '\n');
    this.#identifiers = new Identifiers([...taken, ...(text.match(/(?<=\b(?:const|let|function)\s+)\w+/g) ?? [])]);
    for (const [, name, , image] of text.matchAll(/^export const (\w+) =\s*(['"])([^'"\\]+)\2;?\s*(\/\/.*)?$/gm))
      this.names.set(image!, name!);
  }

  get text(): string {
    return this.#text;
  }

  /** The image's constant, which is added if there is none. `uses` say what runs it. */
  nameOf(image: string, uses: readonly string[] = []): string {
    if (!this.names.has(image)) {
      const name = this.#identifiers.claimSpaced([...new Set([...repositoryWords(image), ...uses])], 'image');
      this.names.set(image, name);
      const statement = `export const ${name} = '${image}';`;
      this.#text += `${statement.length > 120 ? statement.replace(' = ', ' =\n  ') : statement}\n`;
    }
    return this.names.get(image)!;
  }
}

/** An alias such as `nginx` is no reference, and could be any other word. */
const isReference = (image: string): boolean => /^[\w./:@#+-]+$/.test(image) && /[/:]/.test(image);

export function imagesNamedIn({ facts, settings }: Imported): string[] {
  const stated = settings.flatMap(({ path, code }) =>
    [...`${path.at(-1)}: ${code}`.matchAll(/image: "([^"]+)"/g)].map(([, image]) => image!),
  );
  return [...new Set([facts.image, ...stated])];
}

export function usersByImage(benchmarks: readonly Imported[]): Map<string, Imported[]> {
  const users = new Map<string, Imported[]>();
  for (const one of benchmarks)
    for (const image of imagesNamedIn(one).filter(isReference)) users.set(image, [...(users.get(image) ?? []), one]);
  return users;
}

/** What an image's users have in common, which its constant is named for. */
export function usesOf(users: readonly Imported[]): string[] {
  const words = users.map(({ facts, traits }) => [facts.model.prefix, traits.gpu, traits.workload, traits.speculation]);
  return commonWords(words.map((own) => own.filter((word) => word !== undefined)));
}

export function sharedImages(benchmarks: readonly Imported[], existing?: string): ImagesModule {
  const module = new ImagesModule(existing);
  for (const [image, users] of usersByImage(benchmarks))
    if (new Set(users.map(({ family }) => family)).size > 1) module.nameOf(image, usesOf(users));
  return module;
}

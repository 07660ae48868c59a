/** What an image's name tells of the engine in it. */
import { byNumbers } from '../data.js';
import type { CataloguedEngine } from './catalogue.js';
import { memoize } from './memoize.js';

export const isBefore = memoize((version: string, other: string) => byNumbers(version, other) < 0);

const nameOf = (image: string): string => image.replace(/^.*\/|@.*$/g, '');

/** The engine's version in the tag of an image whose name holds the engine's, and the rest of that tag. */
export function taggedVersion(engine: CataloguedEngine, image: string): { version: string; rest: string } | undefined {
  const name = nameOf(image);
  // Dynamo's images carry its own version, with no `v`.
  const [, version, rest = ''] =
    /[:+_-]v(\d+\.\d+\.\d+(?:\.post\d+|\.\d+|rc\d+)?)((?:[-_]|\.sq|\.sif).*)?$/.exec(name) ?? [];
  return version && name.includes(engine) ? { version, rest } : undefined;
}

/** Dynamo's version, if this is its own image for the engine. */
export function dynamoImageVersion(engine: CataloguedEngine, image: string): string | undefined {
  return new RegExp(`${engine}-runtime[:+_-](\\d+\\.\\d+\\.\\d+)`).exec(nameOf(image))?.[1];
}

const platformOrDate = /(cu|cuda|rocm|ubuntu|py|mi|gfx|arm|amd|aarch|x86_|20)\d[\d.]*x?|runtime|\.(sq\w*|sif)$/g;

/** Whether the tag names a version and at most its platform and date. Any other word may stand for a patch. */
export function isStockBuild(engine: CataloguedEngine, image: string): boolean {
  const rest = taggedVersion(engine, image)?.rest;
  return rest !== undefined && !/[a-z0-9]/i.test(rest.replace(platformOrDate, ''));
}

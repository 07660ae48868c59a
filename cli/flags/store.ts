import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { catalogueText, type ImageCatalogue, imageCatalogueSchema } from '../../dsl/flags/catalogue.js';
import { Problem } from '../../dsl/problem.js';
import { sha256 } from '../../dsl/sha256.js';
import { replaceFile } from '../replace-files.js';

const folderIn = (recipes: string): string => join(recipes, 'flags');
const suffix = '.flags.json';

function readCatalogue(file: string): ImageCatalogue {
  const text = readFileSync(file, 'utf8').replace(/^\uFEFF/, '');
  try {
    return imageCatalogueSchema.parse(JSON.parse(text));
  } catch {
    const remedy = 'Delete it, or build it again with `benchsmith flags`.';
    throw new Problem('bad-catalogue', `This is not a version 1 flag catalogue. ${remedy}`, { file });
  }
}

/** The catalogues that the `flags` command has saved in a recipes folder. */
export function readImageCatalogues(recipes: string): ImageCatalogue[] {
  const folder = folderIn(recipes);
  const files = existsSync(folder) ? readdirSync(folder).filter((file) => file.endsWith(suffix)) : [];
  return files.sort().map((file) => readCatalogue(join(folder, file)));
}

/** Returns the file written. The hash keeps apart images whose names shorten alike. */
export function saveImageCatalogue(recipes: string, catalogue: ImageCatalogue): string {
  const stem = catalogue.image
    .replace(/^.*\/|@.*$/g, '')
    .replace(/[^\w-]+/g, '-')
    .slice(0, 100);
  const hash = sha256(catalogue.image).slice(0, 8);
  const file = join(folderIn(recipes), `${stem}-${hash}${suffix}`);
  replaceFile(file, catalogueText(catalogue));
  return file;
}

import { readFileSync } from 'node:fs';
import { catalogueText, type ImageCatalogue, imageCatalogueSchema } from '../../dsl/flags/catalogue.js';
import { Problem } from '../../dsl/problem.js';
import { sha256 } from '../../dsl/sha256.js';
import { catalogueFile, catalogueFiles } from '../generate/recipe-files.js';
import { replaceFile } from '../replace-files.js';

function readCatalogue(file: string): ImageCatalogue {
  const text = readFileSync(file, 'utf8').replace(/^\uFEFF/, '');
  try {
    return imageCatalogueSchema.parse(JSON.parse(text));
  } catch {
    const remedy = 'Delete it, or build it again with `benchsmith flags`.';
    throw new Problem('bad-catalogue', `This is not a version 1 flag catalogue. ${remedy}`, { file });
  }
}

export const readImageCatalogues = (recipes: string): ImageCatalogue[] => catalogueFiles(recipes).map(readCatalogue);

/** Returns the file written. The hash keeps apart images whose names shorten alike. */
export function saveImageCatalogue(recipes: string, catalogue: ImageCatalogue): string {
  const stem = catalogue.image
    .replace(/^.*\/|@.*$/g, '')
    .replace(/[^\w-]+/g, '-')
    .slice(0, 100);
  const file = catalogueFile(recipes, `${stem}-${sha256(catalogue.image).slice(0, 8)}`);
  replaceFile(file, catalogueText(catalogue));
  return file;
}

import { join } from 'node:path';
import { countsOf } from '../../cli/import/summary.js';
import { verifyImport } from '../../cli/import/verify.js';
import { type Import, importRecipes } from '../../importer/import.js';
import { referenceData } from '../support/requirements.js';
import { type Measurement, seconds } from './measurement.js';

export default async function measureImport(): Promise<Measurement[]> {
  const data = referenceData('inferencex');
  if (!data) return [];
  let imported!: Import;
  const importing = await seconds(async () => (imported = await importRecipes([join(data, 'recipes')])));
  const verifying = await seconds(() => verifyImport(imported, 'recipes'));
  const { yamlLines, sourceLines } = countsOf(imported);
  return [
    { name: 'import the corpus', value: importing, unit: 's' },
    { name: 'type-check and verify that import', value: verifying, unit: 's' },
    { name: "its lines, as a share of the YAML's", value: (100 * sourceLines) / yamlLines, unit: '%', atMost: 20 },
  ];
}

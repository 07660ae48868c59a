import { existsSync } from 'node:fs';
import { packagePath } from '../../dsl/package-path.js';

/** What `benchsmith` stands for in a recipe: the source in a checkout, and its declarations once installed. */
export const apiFile: string = [packagePath('dsl/index.ts'), packagePath('dist/dsl/index.d.ts')].find(existsSync)!;

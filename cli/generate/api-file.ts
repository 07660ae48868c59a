import { existsSync } from 'node:fs';
import { packagePath } from '../../dsl/package-path.js';

/** What `benchsmith` stands for in a recipe: its declarations, or the slower source while a checkout has none. */
export const apiFile: string = [packagePath('dist/types/index.d.ts'), packagePath('dsl/index.ts')].find(existsSync)!;

import { join } from 'node:path';
import { execa } from 'execa';
import { repository } from '../../support/requirements.js';
import { toolsBin } from './tools.js';

/** Puts the model, tokenizer and questions where the `local` cluster looks for them. */
export async function writeTinyModel(project: string): Promise<void> {
  const script = join(repository, 'test/cluster/support/tiny_model.py');
  await execa(join(toolsBin, 'python3'), [script, join(project, '.cache/tiny')]);
}

import { readdirSync, readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { packagePath } from '../dsl/package-path.js';
import { Problem } from '../dsl/problem.js';
import { offerExplanation } from './diagnostics.js';
import { describeFailure } from './failure.js';
import { addByTask } from './overview.js';

const { version, description } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as {
  version: string;
  description: string;
};
const program = new Command('benchsmith').description(description).version(version);

// A command file imports its work only when it runs, which keeps --help instant.
const folder = new URL('commands/', import.meta.url);
const modules = readdirSync(folder)
  .filter((file) => file.endsWith('.js'))
  .map((file) => import(new URL(file, folder).href) as Promise<{ default: Command }>);
const commands = (await Promise.all(modules)).map((each) => each.default);
addByTask(program, commands);

function throwOnMisuse(command: Command): void {
  command.exitOverride().commands.forEach(throwOnMisuse);
}
throwOnMisuse(program);

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    console.error(describeFailure(error));
    if (error instanceof Problem && program.args[0] !== 'explain') offerExplanation(error);
    process.exitCode = 1;
  }
}

/** The program's own `--help`: its commands by task, and the words that they all use. */
import type { Command } from 'commander';
import { packagePath } from '../dsl/package-path.js';
import { displayPath } from '../dsl/problem.js';

const tasks: Readonly<Record<string, readonly string[]>> = {
  'Set up': ['init', 'doctor', 'import', 'model', 'flags'],
  'Write benchmarks': ['generate', 'check', 'list', 'explain'],
  'Run them': ['submit', 'prepare', 'serve', 'run', 'status', 'logs', 'cancel'],
  'Read the results': ['collect', 'report', 'compare', 'cost'],
  'Review a change': ['diff', 'bump', 'changelog'],
  'Work with InferenceX': ['export', 'matrix', 'aggregate', 'validate-scores'],
};
const order = Object.values(tasks).flat();

const footer = (): string => `
An allocation is one Slurm job. A point is one measurement, at one concurrency.
\`benchsmith COMMAND --help\` gives a command's options and rules.
The manual starts at ${displayPath(packagePath('README.md'))}`;

/** A command that no task names is listed under a heading of its own. */
export function addByTask(program: Command, commands: readonly Command[]): void {
  for (const command of commands.toSorted((a, b) => order.indexOf(a.name()) - order.indexOf(b.name()))) {
    const task = Object.keys(tasks).find((each) => tasks[each]!.includes(command.name()));
    program.addCommand(task ? command.helpGroup(`${task}:`) : command);
  }
  program.configureHelp({ subcommandTerm: (command) => command.name() }).addHelpText('after', footer);
  program.commandsGroup('Help:').helpCommand(true);
}

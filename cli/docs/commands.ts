import { readdirSync } from 'node:fs';
import { type Argument, Command, type Option } from 'commander';
import { packagePath } from '../../dsl/package-path.js';
import { Subcommand, type Topic } from '../subcommand.js';
import { block, code, prose, table } from './markdown.js';

const introduction = `# Commands

Run each command as \`npx benchsmith COMMAND\`. Add \`--help\` to print its part of this page.
\`benchsmith --version\` prints the version. [Writing recipes](../recipes.md#terms) defines terms such as allocation and point.

Data goes to standard output, and messages go to standard error.
The exit status is 0 for success, 1 for a finding or a failure, and 2 for wrong usage.`;

const sentence = (text: string): string => prose(text.replace(/^./, (first) => first.toUpperCase())) + '.';

const pathOf = (command: Command): string[] => (command.parent ? [...pathOf(command.parent), command.name()] : []);
const titleOf = (command: Command): string => pathOf(command).join(' ');
const withSubcommands = (command: Command): Command[] => [command, ...command.commands.flatMap(withSubcommands)];

/** The cells for meaning and default. A default that has no one value ends the description, in brackets. */
function describe(input: Argument | Option, ...rules: string[]): string[] {
  const { description, argChoices, defaultValue, defaultValueDescription } = input;
  const [, meaning = description, inWords = ''] = /^(.*) \(default: (.*)\)$/.exec(description) ?? [];
  const choices = argChoices ? [`One of ${argChoices.map(code).join(', ')}.`] : [];
  const usual = defaultValue === undefined ? prose(inWords) : code(defaultValueDescription ?? String(defaultValue));
  return [[sentence(meaning), ...choices, ...rules].join(' '), usual];
}

function argumentRow(argument: Argument): string[] {
  const name = argument.name() + (argument.variadic ? '...' : '');
  return [code(argument.required ? `<${name}>` : `[${name}]`), ...describe(argument)];
}

/** Commander's typings leave these out. */
type Related = Option & { readonly conflictsWith: readonly string[]; readonly implied?: object };

function optionRow(option: Option, _: number, all: readonly Option[]): string[] {
  const { conflictsWith, implied = {} } = option as Related;
  const flagOf = (name: string): string => code(all.find((other) => other.attributeName() === name)!.long!);
  return [
    code(option.flags),
    ...describe(
      option,
      ...(option.mandatory ? ['Required.'] : []),
      ...conflictsWith.map((name) => `Cannot be used with ${flagOf(name)}.`),
      ...Object.keys(implied).map((name) => `Implies ${flagOf(name)}.`),
    ),
  ];
}

function sectionOf(command: Command): string[] {
  const rows = [...command.registeredArguments.map(argumentRow), ...command.options.map(optionRow)];
  const level = '#'.repeat(pathOf(command).length + 1);
  const list = ({ heading, rules }: Topic): string[] => [
    `${level}# ${titleOf(command)}: ${prose(heading)}`,
    rules.map((rule) => `- ${prose(rule)}`).join('\n'),
  ];
  return [
    `${level} ${titleOf(command)}`,
    sentence(command.description()),
    block('text', command.createHelp().commandUsage(command).replace(/^ +/gm, '')),
    ...(rows.length > 0 ? [table(['Argument or option', 'Meaning', 'Default'], rows)] : []),
    ...(command instanceof Subcommand ? command.topics.flatMap(list) : []),
  ];
}

export async function commandsPage(): Promise<string> {
  const program = new Command('benchsmith');
  for (const file of readdirSync(packagePath('cli/commands')).sort())
    program.addCommand(((await import(packagePath(`cli/commands/${file}`))) as { default: Command }).default);
  const commands = program.commands.flatMap(withSubcommands);
  const index = commands.map((command) => [
    `[${code(titleOf(command))}](#${pathOf(command).join('-')})`,
    sentence(command.description()),
  ]);
  return [introduction, table(['Command', 'What it does'], index), ...commands.flatMap(sectionOf)].join('\n\n');
}

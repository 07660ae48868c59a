import { Command } from 'commander';

export interface Topic {
  readonly heading: string;
  readonly rules: readonly string[];
}

/** A command whose rules are written once, for both its `--help` and the reference. */
export class Subcommand extends Command {
  readonly topics: Topic[] = [];

  /** Adds a list below the options. Backticks are the only markup, since a terminal shows the same text. */
  topic(heading: string, rules: readonly string[]): this {
    this.topics.push({ heading, rules });
    return this;
  }

  override helpInformation(context?: { error: boolean }): string {
    const help = this.createHelp();
    const width = (process.stdout.columns ?? 80) - 4;
    const item = (rule: string): string => `  - ${help.boxWrap(rule, width).replaceAll('\n', '\n    ')}\n`;
    const lists = this.topics.map(({ heading, rules }) => `\n${heading}:\n${rules.map(item).join('')}`);
    return super.helpInformation(context) + lists.join('');
  }
}

import { Option } from 'commander';

export const baseOption = (): Option => new Option('--base <ref>', 'the commit to compare with').default('HEAD');

export const descriptionOption = (): Option =>
  new Option('--description <text>', 'what changed and why; may be repeated').argParser(
    (text, earlier: string[] = []) => [...earlier, text],
  );

export const prLinkOption = (): Option => new Option('--pr-link <url>', 'the pull request').default('XXX');

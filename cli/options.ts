import { Option } from 'commander';

export const recipesOption = (): Option => new Option('--recipes <dir>', 'the folder of recipes').default('recipes');
export const outOption = (): Option => new Option('--out <dir>', 'the folder of generated files').default('generated');
export const srtLayoutOption = (): Option =>
  new Option('--srt-layout <layout>', "the recipes' layout (default: each cluster's)").choices(['schema2', 'legacy']);

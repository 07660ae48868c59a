import { parse, View } from 'vega';
import { compile, type TopLevelSpec } from 'vega-lite';
import type { Report } from './report.js';
import { colours } from './theme.js';

/** Each section's charts as SVG, by file name, under the heading that the page would give them. */
export async function picturesOf(report: Report): Promise<Map<string, string>> {
  const pictures = new Map<string, string>();
  for (const { table, chart } of report.sections) {
    if (!chart) continue;
    const { config, ...inner } = chart.spec;
    const title = {
      text: table.title,
      subtitle: table.caption,
      fontSize: 18,
      subtitleFontSize: 13,
      subtitleColor: colours.muted,
    };
    const { spec } = compile({ config, title, vconcat: [inner] } as TopLevelSpec);
    const view = new View(parse(spec), { renderer: 'none' }).data('rows', structuredClone(chart.rows));
    pictures.set(chart.file, await view.toSVG());
    view.finalize();
  }
  return pictures;
}

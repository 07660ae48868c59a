import { parse, View } from 'vega';
import { compile, type TopLevelSpec } from 'vega-lite';
import { focuses } from './focus.js';
import type { Report } from './report.js';
import { colours } from './theme.js';

/** Each section's charts as SVG, by file name, under the heading that the page would give them. */
export async function picturesOf(report: Report): Promise<Map<string, string>> {
  const pictures = new Map<string, string>();
  for (const { table, chart } of report.sections) {
    if (!chart) continue;
    const { config, params, ...inner } = chart.spec;
    const { rows, named, rest, signals = {} } = focuses[chart.focus](chart.rows as never, chart.room, false);
    const left = rest > 0 ? [`${named.length} of ${named.length + rest} ${chart.first}`] : [];
    const title = {
      text: table.title,
      subtitle: [table.caption, ...left],
      fontSize: 18,
      subtitleFontSize: 13,
      subtitleColor: colours.muted,
    };
    const { spec } = compile({ config, params, title, vconcat: [inner] } as TopLevelSpec);
    const view = new View(parse(spec), { renderer: 'none' }).data('rows', rows);
    for (const [name, value] of Object.entries(signals)) view.signal(name, value);
    pictures.set(chart.file, await view.toSVG());
    view.finalize();
  }
  return pictures;
}

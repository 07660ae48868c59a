import type { Config, TopLevelSpec } from 'vega-lite';

/** The page's style sheet finds these by their values, to give them others in the dark. */
export const colours = {
  ink: '#1c2330',
  muted: '#667085',
  rule: '#e7eaf0',
  good: '#12805c',
  bad: '#c9302c',
  goodTint: '#e1f5ec',
  badTint: '#fde8e7',
  rest: '#98a2b3',
  frontier: '#ffe58a',
};

/** Each reads on white and on the dark page. */
export const palette = ['#2f7ded', '#e8590c', '#0ca678', '#ae3ec9', '#e6336b', '#15b5d0', '#a1694a', '#86b300'];
export const shapes = ['circle', 'square', 'triangle-up', 'diamond', 'cross'];

/** The sentences under a chart that say how to read it. */
export function keyOf(sentences: readonly (string | false)[]): TopLevelSpec['title'] {
  const text = sentences.filter(Boolean).join('  ');
  return { text, orient: 'bottom', fontSize: 12, fontWeight: 400, color: colours.muted, offset: 16 };
}

export const theme: Config = {
  font: "system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif",
  background: 'white',
  padding: 12,
  view: { stroke: null },
  // The tables carry the same figures for a screen reader.
  mark: { aria: false },
  title: {
    anchor: 'start',
    fontSize: 14,
    fontWeight: 600,
    color: colours.ink,
    subtitleColor: colours.muted,
    offset: 12,
  },
  axis: {
    domain: false,
    ticks: false,
    gridColor: colours.rule,
    labelColor: colours.muted,
    labelFontSize: 11,
    labelPadding: 6,
    labelSeparation: 6,
    titleColor: colours.muted,
    titleFontSize: 12,
    titleFontWeight: 400,
    titlePadding: 10,
  },
  legend: {
    orient: 'top',
    title: null,
    labelColor: colours.ink,
    labelFontSize: 12,
    labelLimit: 900,
    columnPadding: 20,
    rowPadding: 4,
    padding: 8,
    offset: 8,
    symbolLimit: 30,
    symbolOpacity: 1,
  },
};

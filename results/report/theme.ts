import type { Config } from 'vega-lite';

export const colours = {
  ink: '#1c2330',
  muted: '#667085',
  rule: '#e7eaf0',
  good: '#12805c',
  bad: '#c9302c',
  frontier: '#ffe58a',
};

const palette = [
  '#2563eb',
  '#e8590c',
  '#0ca678',
  '#9c36b5',
  '#343a40',
  '#d6336c',
  '#1098ad',
  '#795548',
  '#74b816',
  '#364fc7',
];

export function seriesColours(count: number): { range: string[] } | { scheme: 'tableau20' } {
  return count <= palette.length ? { range: palette } : { scheme: 'tableau20' };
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

import { type Column, oneLine, type Table, tabulate } from '../tables/table.js';
import type { Amount, Cost, Part } from './cost.js';
import { amount, counted, gpuHoursText, timeText } from './words.js';

const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;

function headlineOf({ total, sound, wastes: [largest] }: Cost): string {
  const hasGpus = total.gpuHours > 0;
  const size = ({ gpuHours, seconds }: Amount): string => (hasGpus ? gpuHoursText(gpuHours) : timeText(seconds));
  const jobs = counted(total.jobs, 'job');
  if (total.seconds === 0) return `${jobs} spent no time that is on record.`;
  const waste = largest && `${largest.name[0]!.toLowerCase()}${largest.name.slice(1)}`;
  return [
    hasGpus ? `${jobs} spent ${size(total)}.` : `${jobs} held no GPU, and ran for ${size(total)}.`,
    `Sound points took ${percent(sound.share)} of that (${size(sound)}).`,
    ...(largest
      ? [`The largest waste is ${waste}, at ${percent(largest.share)} (${size(largest)}). ${largest.remedy}`]
      : []),
  ].join(' ');
}

/** The first has the summary as its caption. */
export function costTables(cost: Cost): Table[] {
  const columns = (title: string): Column<Part>[] => [
    { title, cell: ({ name }) => name },
    { title: 'Jobs', kind: 'figure', cell: ({ jobs }) => String(jobs) },
    { title: 'Job time', kind: 'figure', cell: ({ seconds }) => timeText(seconds) },
    {
      title: 'GPU-hours',
      kind: 'figure',
      cell: ({ gpuHours }) => (cost.total.gpuHours > 0 ? amount(gpuHours) : undefined),
    },
    { title: 'Share', kind: 'figure', cell: ({ share }) => percent(share) },
  ];
  const tables = [
    {
      ...tabulate('Cost', columns('Spent on'), [...cost.byUse, { name: 'total', ...cost.total }]),
      caption: oneLine([headlineOf(cost), ...cost.notes].join(' ')),
    },
    tabulate('Cost by phase', columns('Phase'), cost.byPhase),
    tabulate(
      'Cost by benchmark',
      [
        ...columns('Benchmark'),
        { title: 'In sound points', kind: 'figure', cell: ({ soundShare }) => percent(soundShare) },
      ],
      cost.byBenchmark,
    ),
    tabulate('Cost by outcome', columns('Outcome'), cost.byOutcome),
    tabulate('Waste', [...columns('Waste'), { title: 'Remedy', cell: ({ remedy }) => remedy }], cost.wastes),
  ];
  return tables.filter(({ rows }) => rows.length > 0);
}

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import Handlebars from 'handlebars';
import { compile } from 'vega-lite';
import { groupBy, sum } from '../../dsl/data.js';
import { packagePath } from '../../dsl/package-path.js';
import { type Collection, isSound } from '../collect.js';
import { describeRequests } from '../requests.js';
import type { Result } from '../result.js';
import type { Table } from '../tables/table.js';
import type { PageData } from './browser/data.js';
import { startDetails } from './browser/details.js';
import { startFilters } from './browser/filters.js';
import { startSlos } from './browser/slos.js';
import { type Parts, startPage } from './browser/start.js';
import { type Facet, facetsOf } from './facets.js';
import { focuses } from './focus.js';
import type { Report } from './report.js';

const asset = (name: string): string => readFileSync(packagePath('templates', 'report', name), 'utf8');

/** Vega's browser build, under the notice that its licence asks for. */
function vegaScript(): string {
  const build = dirname(createRequire(import.meta.url).resolve('vega'));
  const [licence, code] = ['../LICENSE', 'vega.min.js'].map((file) => readFileSync(join(build, file), 'utf8'));
  return `/* Vega\n${licence}*/\n${code}`;
}

/** Inside a script element only `<` is special, so no name can end the element. */
const scriptJson = (value: unknown): string => JSON.stringify(value).replaceAll('<', '\\u003c');

/** A function, or an object of them, as the page's script. */
function sourceOf(code: object): string {
  if (typeof code === 'function') return String(code);
  return `{${Object.entries(code).map(([name, part]) => `${name}: ${sourceOf(part)}`)}}`;
}

function tilesOf({ points, evals }: Collection): { label: string; value: string; bad: boolean }[] {
  const passed = (label: string, results: readonly Result[]): ReturnType<typeof tilesOf> => {
    const count = results.filter(({ status }) => status === 'passed').length;
    return results.length > 0 ? [{ label, value: `${count} of ${results.length}`, bad: count < results.length }] : [];
  };
  const counted = points.flatMap(({ requests }) => requests ?? []);
  const requests = {
    sent: sum(counted.map(({ sent }) => sent)),
    completed: sum(counted.map(({ completed }) => completed)),
  };
  const ungated = evals.filter(
    ({ status, scores }) => status === 'passed' && scores.every(({ threshold }) => threshold === null),
  );
  return [
    ...passed('Points passed', points),
    ...(counted.length > 0 ? [{ label: 'Requests completed', value: describeRequests(requests), bad: false }] : []),
    ...passed(
      'Evals passed',
      evals.filter((each) => !ungated.includes(each)),
    ),
    ...(ungated.length > 0 ? [{ label: 'Evals without a threshold', value: String(ungated.length), bad: false }] : []),
  ];
}

function subtitleOf({ runs }: Collection): string {
  const days = [runs[0], runs.at(-1)].flatMap((run) =>
    run ? new Date(run.startedAt * 1000).toISOString().slice(0, 10) : [],
  );
  const jobs = `${runs.length} ${runs.length === 1 ? 'job' : 'jobs'}`;
  const cpu = runs.some(({ hasGpus }) => hasGpus) ? [] : ['run on CPUs, with no GPU'];
  return [jobs, [...new Set(days)].join(' to '), ...cpu].join(' · ');
}

/** Beyond this many values, a filter starts folded. */
const mostUnfolded = 12;

function filtersOf(facets: readonly Facet[]): Record<Facet['source'], object[]> {
  const views = facets.map(({ source, name, values }, facet) => ({
    source,
    name,
    facet,
    open: source !== 'settings' && values.length <= mostUnfolded,
    several: values.length > 1,
    values: values.map((value) => (value === '' ? '(empty)' : (value ?? '(not set)'))),
  }));
  const from = (source: Facet['source']): object[] => views.filter((view) => view.source === source);
  return { labels: from('labels'), axes: from('axes'), settings: from('settings') };
}

/** The columns whose text may wrap. */
const prose = ['Point', 'Run', 'Cause', 'Why', 'Remedy'];

/** Rows are grouped under a heading that says what was run, which leaves the page's width to the figures. */
function tableView({ title, caption, columns, rows }: Table, { idOf }: Report): object {
  const indexed = columns.map((column, index) => ({ ...column, index }));
  const heading = indexed.filter(({ kind }) => kind === 'subject' || kind === 'label');
  const body = indexed.filter((column) => !heading.includes(column));
  const groups = groupBy(rows, ({ cells }) => heading.map(({ index }) => cells[index]).join('\0'));
  return {
    title,
    caption,
    columns: body,
    groups: [...groups.values()].map((group) => {
      const [name, ...facts] = heading.map(({ title, index }) => ({ title, text: group[0].cells[index] }));
      return {
        name: name?.text,
        facts,
        rows: group.map(({ cells, result }) => ({
          id: result && String(idOf.get(result) ?? ''),
          cells: body.map(({ title, kind, index }) => ({
            text: cells[index],
            kind,
            [`is${title}`]: true,
            isProse: prose.includes(title),
          })),
        })),
      };
    }),
  };
}

/** The report as one HTML file that needs no network. */
export function pageOf(report: Report): string {
  const { collection, entries, settings, regressed } = report;
  const facets = facetsOf(entries, settings);
  const sections = report.sections.map(({ chart, slos }) => ({
    chart: chart && { ...chart, spec: compile(chart.spec).spec },
    slos,
  }));
  const data: PageData = { sections, entries, settings, facets };
  const parts: Parts = { focuses, startDetails, startFilters, startSlos };
  const sound = isSound(collection);
  return Handlebars.compile(asset('page.html.hbs'))({
    style: asset('page.css'),
    vega: vegaScript(),
    start: `(${startPage})(vega, ${sourceOf(parts)}, ${scriptJson(data)});`,
    subtitle: subtitleOf(collection),
    verdict: sound ? (regressed ? 'Regressed from the baseline' : 'No failures') : 'Has failures',
    good: sound && !regressed,
    unverified: [...collection.points, ...collection.evals].some(({ run }) => run.url),
    tiles: tilesOf(collection),
    filters: filtersOf(facets),
    notes: collection.notes,
    sections: report.sections.map(({ table, chart, slos }) => ({ ...tableView(table, report), chart, slos })),
  });
}

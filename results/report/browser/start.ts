/**
 * This folder runs in the browser. The page holds each function's source, so it may use nothing but its arguments and
 * the DOM. Names from users reach the document only as text.
 */
import type * as Vega from 'vega';
import type { focuses } from '../focus.js';
import type { CompiledChart, PageData } from './data.js';
import type { startDetails } from './details.js';
import type { startFilters } from './filters.js';
import type { startSlos } from './slos.js';

export interface Parts {
  readonly focuses: typeof focuses;
  readonly startDetails: typeof startDetails;
  readonly startFilters: typeof startFilters;
  readonly startSlos: typeof startSlos;
}

export function startPage(vega: typeof Vega, parts: Parts, data: PageData): void {
  const { showDetails, showTip } = parts.startDetails(data);
  /** Whether each entry passes the filters. */
  let passes: readonly boolean[] = [];

  /** Returns a function that draws the chart anew, and gives the class of an entry's row in the table. */
  function startChart(section: HTMLElement, chart: CompiledChart): () => (id: number) => string {
    const [figure, note] = [section.querySelector('figure')!, section.querySelector<HTMLElement>('.rest')!];
    const view = new vega.View(vega.parse(chart.spec), { renderer: 'svg', container: figure.querySelector('div')! });
    const idOf = (item?: Vega.Item | null): number | undefined => item?.datum?.point ?? item?.datum?.id;
    view.tooltip((_handler, event, item, shown) => {
      showTip(event, shown ? idOf(item) : undefined);
      const line = shown && !item.datum.baseline ? item.datum.line : null;
      if (chart.focus === 'frontier' && view.signal('pointed') !== line) void view.signal('pointed', line).runAsync();
    });
    view.addEventListener('click', (_event, item) => idOf(item) !== undefined && showDetails(idOf(item)!));
    figure.querySelector('button')!.addEventListener('click', async () => {
      const href = URL.createObjectURL(new Blob([await view.toSVG()], { type: 'image/svg+xml' }));
      Object.assign(document.createElement('a'), { href, download: chart.file }).click();
    });
    return () => {
      const [kept, withRest] = [chart.rows.filter(({ id }) => passes[id]), note.querySelector('input')!.checked];
      const { rows, named, rest, signals = {} } = parts.focuses[chart.focus](kept as never, chart.room, withRest);
      note.hidden = rest === 0;
      note.querySelector('span')!.textContent = `${named.length} of ${named.length + rest} ${chart.first}`;
      note.querySelector('b')!.textContent = String(rest);
      for (const [name, value] of Object.entries(signals)) view.signal(name, value);
      void view.data('rows', rows).resize().runAsync();
      const leading = new Set(rows.filter(({ onFrontier }) => onFrontier).map(({ id }) => id));
      const isFolded = (id: number): boolean => rest > 0 && !withRest && !named.includes(data.entries[id]!.line);
      return (id) => (leading.has(id) ? 'frontier' : isFolded(id) ? 'folded' : '');
    };
  }

  const updates = [...document.querySelectorAll('section')].map((section, index) => {
    const { chart, slos } = data.sections[index]!;
    const rows = [...section.querySelectorAll<HTMLElement>('.results tr[data-id]')];
    const draw = chart && startChart(section, chart);
    const listBest = slos && parts.startSlos(section, slos, data.entries, (id) => passes[id]!);
    function update(): void {
      const classOf = draw?.();
      for (const row of rows) {
        const id = Number(row.dataset.id);
        row.className = classOf?.(id) ?? '';
        row.hidden = !passes[id] || row.className === 'folded';
      }
      const isEmpty = rows.length > 0 && section.querySelector('.results tr:has(td):not([hidden])') === null;
      section.classList.toggle('empty', isEmpty);
      listBest?.();
    }
    section.querySelector('.rest input')?.addEventListener('change', update);
    return update;
  });

  parts.startFilters(data, (now) => {
    passes = now;
    for (const update of updates) update();
  });
}

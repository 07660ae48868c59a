import type * as Vega from 'vega';
import type { Report } from './report.js';

export interface PageData extends Pick<Report, 'entries' | 'settings'> {
  readonly charts: readonly { readonly spec: Vega.Spec; readonly rows: readonly { readonly id: number }[] }[];
}

/**
 * Runs in the browser. The page holds this function's source, so it may use nothing but its arguments and the DOM.
 * Names from users reach the document only as `textContent`.
 */
export async function startPage(vega: typeof Vega, { charts, entries, settings }: PageData): Promise<void> {
  const all = <T extends HTMLElement>(selector: string): T[] => [...document.querySelectorAll<T>(selector)];
  const [tip, dialog] = [all('#tip')[0]!, all<HTMLDialogElement>('dialog')[0]!];
  const element = (tag: string, textContent: string): HTMLElement =>
    Object.assign(document.createElement(tag), { textContent });

  function list(pairs: readonly (readonly [string, string])[]): HTMLElement {
    const made = element('dl', '');
    made.append(...pairs.flatMap(([name, value]) => [element('dt', name), element('dd', value)]));
    return made;
  }

  function showDetails(id: number): void {
    const { title, facts, family, settings: key } = entries[id]!;
    const own = settings[key]!;
    const kin = entries.filter((entry) => entry.family === family).map((entry) => settings[entry.settings]!);
    const differing = [...new Set(kin.flatMap(Object.keys))].filter((name) =>
      kin.some((other) => other[name] !== own[name]),
    );
    const unlike = [
      element('h3', "Unlike this benchmark's other points"),
      list(differing.map((name) => [name, own[name] ?? '(not set)'])),
    ];
    const rest = [element('h3', 'Settings'), list(Object.entries(own))];
    dialog
      .querySelector('div')!
      .replaceChildren(element('h2', title), list(facts), ...(differing.length > 0 ? unlike : []), ...rest);
    tip.hidden = true;
    dialog.showModal();
  }

  function showTip(event: MouseEvent, entry: (typeof entries)[number] | undefined): void {
    tip.hidden = !entry;
    if (!entry) return;
    tip.replaceChildren(element('h3', entry.title), list(entry.facts), element('p', 'Click for all its settings'));
    const [right, below] = [event.clientX + 16, event.clientY + 16];
    tip.style.left = `${right + tip.offsetWidth < innerWidth ? right : Math.max(0, right - tip.offsetWidth - 32)}px`;
    tip.style.top = `${Math.max(0, Math.min(below, innerHeight - tip.offsetHeight - 8))}px`;
  }

  const views = all('figure').map((figure, index) => {
    const view = new vega.View(vega.parse(charts[index]!.spec), {
      renderer: 'svg',
      container: figure.querySelector('div')!,
    });
    view.tooltip((_handler, event, item, shown) => showTip(event, shown ? entries[item.datum.id] : undefined));
    view.addEventListener('click', (_event, item) => item?.datum && 'id' in item.datum && showDetails(item.datum.id));
    figure.querySelector('button')!.addEventListener('click', async () => {
      const href = URL.createObjectURL(new Blob([await view.toSVG()], { type: 'image/svg+xml' }));
      Object.assign(document.createElement('a'), { href, download: figure.dataset.file }).click();
    });
    return view;
  });

  async function applyFilters(): Promise<void> {
    const off = all<HTMLInputElement>('nav input:not(:checked)');
    const shown = (id: number): boolean => !off.some(({ name, value }) => entries[id]!.tags[name] === value);
    for (const row of all('tr[data-id]')) row.hidden = !shown(Number(row.dataset.id));
    const redraw = (view: Vega.View, index: number): Promise<unknown> =>
      view
        .data(
          'rows',
          charts[index]!.rows.filter(({ id }) => shown(id)).map((row) => ({ ...row })),
        )
        .resize()
        .runAsync();
    await Promise.all(views.map(redraw));
  }

  for (const input of all('nav input')) input.addEventListener('change', applyFilters);
  for (const row of all('tr[data-id]')) {
    row.querySelector('button')?.addEventListener('click', () => showDetails(Number(row.dataset.id)));
  }
  dialog.addEventListener('click', (event) => event.target === dialog && dialog.close());
  await applyFilters();
}

import type { PageData } from './data.js';

export interface Details {
  readonly showDetails: (id: number) => void;
  /** Without an id, it hides the tip. */
  readonly showTip: (event: MouseEvent, id?: number) => void;
}

/** The tip at the pointer, and the dialog with a result's settings. */
export function startDetails({ entries, settings }: PageData): Details {
  const [tip, dialog] = [document.getElementById('tip')!, document.querySelector('dialog')!];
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

  function showTip(event: MouseEvent, id?: number): void {
    const entry = id === undefined ? undefined : entries[id];
    tip.hidden = !entry;
    if (!entry) return;
    tip.replaceChildren(element('h3', entry.title), list(entry.facts), element('p', 'Click for all its settings'));
    const [right, below] = [event.clientX + 16, event.clientY + 16];
    tip.style.left = `${right + tip.offsetWidth < innerWidth ? right : Math.max(0, right - tip.offsetWidth - 32)}px`;
    tip.style.top = `${Math.max(0, Math.min(below, innerHeight - tip.offsetHeight - 8))}px`;
  }

  dialog.addEventListener('click', (event) => event.target === dialog && dialog.close());
  document.querySelector('main')!.addEventListener('click', ({ target }) => {
    const row = (target as Element).closest('button')?.closest('tr');
    if (row?.dataset.id) showDetails(Number(row.dataset.id));
  });
  return { showDetails, showTip };
}

import type { Entry } from '../entries.js';
import type { Facet } from '../facets.js';
import type { PageData } from './data.js';

/** Calls `show` now and on each change of the filters, with whether each entry passes them. */
export function startFilters({ entries, settings, facets }: PageData, show: (passes: boolean[]) => void): void {
  const form = document.querySelector<HTMLFormElement>('nav form')!;
  const [names, finder] = [...form.querySelectorAll<HTMLInputElement>('[type=search]')];
  const groups = [...form.querySelectorAll('details')].map((element) => ({
    element,
    facet: facets[Number(element.dataset.facet)]!,
    boxes: [...element.querySelectorAll('input')],
  }));

  /** Each word must be in the name. A comma starts another choice. */
  function matcher(query: string): (name: string) => boolean {
    const choices = query
      .toLowerCase()
      .split(',')
      .map((choice) => choice.match(/\S+/g))
      .filter((words) => !!words);
    return (name) =>
      choices.length === 0 || choices.some((words) => words.every((word) => name.toLowerCase().includes(word)));
  }

  function valueOf(entry: Entry, { source, name }: Facet): string | null {
    const values = source === 'settings' ? settings[entry.settings]! : entry[source];
    return Object.hasOwn(values, name) ? values[name]! : null;
  }

  function apply(): void {
    const active = groups.flatMap(({ element, facet, boxes }) => {
      const off = new Set(facet.values.filter((_, index) => !boxes[index]!.checked));
      element.classList.toggle('active', off.size > 0);
      element.querySelector('small')!.textContent =
        `${off.size > 0 ? `${boxes.length - off.size} of ` : ''}${boxes.length}`;
      return off.size > 0 ? { facet, off } : [];
    });
    const isNamed = matcher(names!.value);
    const passes = entries.map(
      (entry) =>
        isNamed(entry.title) &&
        !active.some(({ facet, off }) => facet.kinds.includes(entry.kind) && off.has(valueOf(entry, facet))),
    );
    const count = (some: readonly Entry[]): number =>
      new Set(some.filter(({ kind }) => kind !== 'baseline').map(({ title }) => title)).size;
    const [kept, all] = [count(entries.filter((_, id) => passes[id])), count(entries)];
    form.querySelector('output')!.textContent = `${kept} of ${all} ${all === 1 ? 'benchmark' : 'benchmarks'}`;
    show(passes);
  }

  function findSettings(): void {
    const isFound = matcher(finder?.value ?? '');
    for (const { element, facet } of groups) element.hidden = facet.source === 'settings' && !isFound(facet.name);
  }

  for (const { element, boxes } of groups) {
    element.addEventListener('click', ({ target }) => {
      if (!(target instanceof HTMLButtonElement)) return;
      const only = target.closest('li')?.querySelector('input');
      for (const box of boxes) box.checked = !only || box === only;
      apply();
    });
  }
  form.addEventListener('input', ({ target }) => (target === finder ? findSettings() : apply()));
  form.addEventListener('submit', (event) => event.preventDefault());
  // The fields get their first values only after the event.
  form.addEventListener('reset', () => setTimeout(() => [findSettings(), apply()]));
  apply();
}

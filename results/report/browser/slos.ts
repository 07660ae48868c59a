import type { Entry } from '../entries.js';
import type { Candidate, Slos } from '../slos.js';

/** Returns a function that lists, for each SLO, the point with the most throughput of those that pass the filters. */
export function startSlos(
  section: HTMLElement,
  { candidates, tiers, searched, interactivity, facts }: Slos,
  entries: readonly Entry[],
  passes: (id: number) => boolean,
): () => void {
  const panel = section.querySelector('.slos')!;
  const [floor, ceiling] = panel.querySelectorAll('input');
  const statistic = panel.querySelector('select')!;

  function rowOf(slo: string, meeting: readonly Candidate[], what = 'measured point'): HTMLTableRowElement {
    const row = document.createElement('tr');
    const add = (textContent: string, className = ''): HTMLTableCellElement =>
      Object.assign(row.insertCell(), { textContent, className });
    add(slo, 'slo');
    const [best] = meeting;
    if (!best) {
      add(`No ${what} meets it.`, 'none').colSpan = facts.length + 3;
      return row;
    }
    const { line, facts: own } = entries[best.id]!;
    const factOf = (title: string): string | undefined => own.find(([name]) => name === title)?.[1];
    row.dataset.id = String(best.id);
    add('', 'prose').append(Object.assign(document.createElement('button'), { textContent: line }));
    for (const title of facts) add(factOf(title) ?? '-', 'figure');
    add(best.ttft[statistic.value]?.[1] ?? '-', 'figure');
    const next = meeting.find(({ id }) => entries[id]!.line !== line);
    const lead = next ? `${((best.throughput / next.throughput - 1) * 100).toFixed(1)}%` : '-';
    add(lead, 'figure').title = next ? `Over ${entries[next.id]!.line}` : '';
    return row;
  }

  function list(): void {
    const [own, most] = [floor!.valueAsNumber, ceiling!.valueAsNumber];
    const isPrompt = ({ ttft }: Candidate): boolean =>
      Number.isNaN(most) || (ttft[statistic.value]?.[0] ?? NaN) <= most;
    const open = candidates.filter((candidate) => passes(candidate.id) && isPrompt(candidate));
    const ofTier = (tier: number): HTMLTableRowElement =>
      rowOf(
        `${interactivity} ≥ ${tier}`,
        open.filter((candidate) => (candidate.interactivity ?? 0) >= tier),
      );
    const typed = Number.isNaN(own) ? [] : [ofTier(own)];
    typed[0]?.classList.add('typed');
    const found = searched.map(({ objectives, ids }) =>
      rowOf(
        `Searched: ${objectives}`,
        open.filter(({ id }) => ids.includes(id)),
        'result of a search',
      ),
    );
    panel.querySelector('th span')!.textContent = statistic.value;
    panel.querySelector('tbody')!.replaceChildren(...typed, ...tiers.map(ofTier), ...found);
  }

  panel.addEventListener('input', list);
  return list;
}

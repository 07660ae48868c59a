/** Amounts of time as people say them. */

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

const formats = {
  large: new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 }),
  small: new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 }),
};

/** At least three significant digits, so that a short job never reads as free. */
export const amount = (value: number): string => formats[value < 100 ? 'small' : 'large'].format(value);

export const gpuHoursText = (hours: number): string => `${amount(hours)} GPU-hour${amount(hours) === '1' ? '' : 's'}`;

/** As the options that take a time spell it: `45s`, `12m30s`, `2h05m`. */
export function timeText(seconds: number): string {
  const pair = (count: number, large: string, small: string): string =>
    `${Math.floor(count / 60)}${large}${count % 60 ? String(count % 60).padStart(2, '0') + small : ''}`;
  if (seconds < 59.5) return `${Number(seconds.toFixed(seconds < 10 ? 1 : 0))}s`;
  return seconds < 3599.5 ? pair(Math.round(seconds), 'm', 's') : pair(Math.round(seconds / 60), 'h', 'm');
}

/** The measured requests of one point. Warm-ups are not counted. */
export interface Requests {
  readonly sent: number;
  readonly completed: number;
  /** Those that the client took for completed though they ended early. They are not in `completed`. */
  readonly cutShort?: number;
}

const whole = new Intl.NumberFormat('en-US');

/** The counts, once requests that ended early are taken out of those that the client completed. */
export function countRequests(sent: number, completed: number, cutShort = 0): Requests {
  return { sent, completed: completed - cutShort, ...(cutShort > 0 && { cutShort }) };
}

export function describeRequests({ sent, completed }: Requests): string {
  return `${whole.format(completed)} of ${whole.format(sent)}`;
}

/** Why these counts fail a point, or undefined. The client scripts hold the job to the same rule. */
export function requestFailure(requests: Requests, mostFailedPercent: number): string | undefined {
  const { sent, completed, cutShort } = requests;
  const failed = sent - completed;
  if (sent === 0) return 'No request was sent.';
  if (failed < 0) return `${describeRequests(requests)} requests completed, which is more than were sent.`;
  if (failed * 100 <= mostFailedPercent * sent) return undefined;
  const early = cutShort ? ` ${cutShort} ended early.` : '';
  return `${whole.format(failed)} of ${whole.format(sent)} requests failed, and the limit is ${mostFailedPercent}%.${early}`;
}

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
  const counts = `${describeRequests(requests)} requests completed${cutShort ? ` and ${cutShort} ended early` : ''}`;
  if (completed === 0) return `${counts}.`;
  if (completed > sent) return `${counts}, which is more than were sent.`;
  if ((sent - completed) * 100 > mostFailedPercent * sent) return `${counts}; at most ${mostFailedPercent}% may fail.`;
  return undefined;
}

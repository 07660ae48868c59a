/** The measured requests of one point. Warm-ups are not counted. */
export interface Requests {
  readonly sent: number;
  readonly completed: number;
}

const whole = new Intl.NumberFormat('en-US');

export function describeRequests({ sent, completed }: Requests): string {
  return `${whole.format(completed)} of ${whole.format(sent)}`;
}

/** Why these counts fail a point, or undefined. The client scripts hold the job to the same rule. */
export function requestFailure(requests: Requests, mostFailedPercent: number): string | undefined {
  const { sent, completed } = requests;
  const counts = `${describeRequests(requests)} requests completed`;
  if (completed === 0) return `${counts}.`;
  if (completed > sent) return `${counts}, which is more than were sent.`;
  if ((sent - completed) * 100 > mostFailedPercent * sent) return `${counts}; at most ${mostFailedPercent}% may fail.`;
  return undefined;
}

/** `run --on`: the job that holds the servers runs the stages. */
import { basename, join } from 'node:path';
import { Problem } from '../../../dsl/problem.js';
import { evalContexts, fitted, requireFlush, requireProfiler } from './fit.js';
import { awaitHold, findHolder, requireSameLibrary, setFlagsOf } from './holder.js';
import { runStatusOf } from '../job.js';
import { addRequest, recordRun, requestsIn } from '../requests.js';
import type { Servers } from './servers.js';
import { holdIn, ownVerdict } from '../state.js';

export async function heldServers(word: string, out: string): Promise<Servers> {
  const { sighting, allocation: held } = await findHolder(word, out);
  const { job } = sighting;
  const requests = join(job.folder, 'requests');
  const oneOffs = setFlagsOf(job);
  const isUsed = (): boolean => held.stages.length > 0 || requestsIn(requests) > 0;
  return {
    adapted(wanted, choice) {
      return fitted(choice, wanted, held, `job ${job.id}${oneOffs && `, which has${oneOffs}`}`).map((each) => {
        const [usual, context] = [Math.max(...evalContexts(wanted)), Math.max(...evalContexts(each))];
        if (context < usual)
          console.error(`${each.name} scores within the servers' context of ${context}, not ${usual}.`);
        const paths = { ...each.cluster.paths, runs: held.cluster.paths.runs };
        return { ...each, cluster: { ...each.cluster, paths }, heldBy: job.id };
      });
    },

    async prepare(allocations) {
      for (const each of allocations) requireProfiler(each, held, `job ${job.id}`);
      allocations.slice(isUsed() ? 0 : 1).forEach(requireFlush);
      if (!holdIn(sighting)) {
        console.error(
          `Waiting until job ${job.id} holds its servers${held.stages[0] ? ', which it does if a stage fails' : ''}.`,
        );
        await awaitHold(job, out);
      }
      requireSameLibrary(job);
      return allocations;
    },

    start(snapshot, overrides) {
      const status = runStatusOf(job);
      if (status && status.state !== 'running')
        throw new Problem('not-held', `Job ${job.id} has ended. ${ownVerdict(status).detail}`);
      if (isUsed()) requireFlush(snapshot.allocation);
      const request = addRequest(requests, snapshot.file);
      const jobName = job.submitted?.record.jobName ?? job.name;
      return recordRun(snapshot.folder, request, {
        jobId: `${job.id}.${basename(request)}`,
        name: snapshot.allocation.name,
        jobName,
        overrides,
      });
    },
  };
}

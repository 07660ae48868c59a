import { spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { tp8 } from '../../dsl/index.js';
import { proofEnv } from '../../dsl/launch/proofs.js';
import { proofsOf } from '../../dsl/assembly/worker-probes.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import { toolsBin } from '../cluster/support/tools.js';
import { twoNodes } from '../support/lab.js';
import { repository } from '../support/requirements.js';
import { type Measurement, median } from './measurement.js';

/** About 200 kB of other series, more than a real worker of one rank shows. */
const filler = 'vllm:time_to_first_token_seconds_bucket{engine="0",le="0.5",model_name="lab/model"} 1.0\n'.repeat(2300);

/** The witness around a load that takes no time, which is all that the proofs add to a point. */
async function added(workers: number, file: string): Promise<number> {
  let count = 0;
  const server = createServer(({ url }, response) => {
    const counters = [
      'request_success_total{finished_reason="length"}',
      'prompt_tokens_by_source_total{source="external_kv_transfer"}',
    ];
    response.end(url === '/metrics' ? filler + counters.map((name) => `vllm:${name} ${++count}\n`).join('') : '{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const [allocation] = resolve(twoNodes().engine('vllm').disagg({ prefill: tp8, decode: tp8 }).transfer('nixl'));
  const servers = Array.from(
    { length: workers },
    (_, index) => `${index % 2 ? 'decode' : 'prefill'}_w${index >> 1}=${address}`,
  );
  const env = {
    ...process.env,
    ...proofEnv(proofsOf(allocation!)),
    STALL_SECONDS: '60',
    DRAIN_SECONDS: '60',
    REQUEST_RATE: 'inf',
  };
  const witness = join(repository, 'templates/runtime/witness.py');
  const times = [];
  for (let run = 0; run < 7; run++) {
    const started = performance.now();
    const args = ['-B', witness, file, 'fixedSeq', '1', `http://${address}`, 'model', servers.join(' '), 'true'];
    await once(spawn(join(toolsBin, 'python3'), args, { env, stdio: 'inherit' }), 'exit');
    times.push((performance.now() - started) / 1000);
    if (JSON.parse(readFileSync(file, 'utf8')).verdict !== 'proven') throw new Error(readFileSync(file, 'utf8'));
  }
  server.close();
  return median(times);
}

export default async function (): Promise<Measurement[]> {
  const folder = mkdtempSync(join(tmpdir(), 'benchsmith-'));
  try {
    const measurements: Measurement[] = [];
    for (const workers of [2, 32]) {
      const value = await added(workers, join(folder, `${workers}.json`));
      measurements.push({
        name: `what the proofs add to a point of ${workers} workers`,
        value,
        unit: 's',
        atMost: 0.5,
      });
    }
    return measurements;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

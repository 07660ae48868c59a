// The whole pipeline on a CPU: llama.cpp serving a tiny random model. `npm run demo` runs it.
import { cluster, tp1 } from 'benchsmith';

// The eval has GSM8K's prompt and scoring but none of its questions, so that nothing is downloaded.
const offline = { paths: { datasets: { gsm8k: './.cache/tiny/made-up-questions' } } };

export default cluster('local', offline)
  .name('local-tiny')
  .agg(tp1)
  .fixedSeq(128, 128)
  .conc([1, 2, 4])
  // Random weights cannot reach a threshold.
  .eval('gsm8k', { threshold: 'ungated', context: 2048 });

// DeepSeek-R1 on one MI355X node with ATOM, without and with MTP.
import { cluster, doubling, tp8 } from 'benchsmith';

const routerImage = 'rocm/atom-dev@sha256:f00a9dc588a380038fdad54cd57a956043cb316ddda54ebb1b62a24f8caa343b';

const base = cluster('mi355x')
  .model('dsr1-fp8')
  .engine('atom')
  .image('rocm/atom:rocm7.2.4_ubuntu24.04_py3.12_pytorch_release_2.10.0_atom0.1.3')
  .frontend('atomesh', { image: routerImage })
  .agg(tp8)
  .flags({ kv_cache_dtype: 'fp8', 'block-size': 16 })
  .env({ OMP_NUM_THREADS: 1 })
  .context(10_240)
  .fixedSeq(8192, 1024);

export default [
  base.conc(doubling(4, 128)).eval('gsm8k'),
  base.speculate({ method: 'mtp', steps: 3 }).conc(doubling(4, 256)).eval('gsm8k'),
];

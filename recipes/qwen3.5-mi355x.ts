// Qwen3.5 on MI355X. Prefill takes half of its node.
import { cluster, doubling, models, tp4, tp8 } from 'benchsmith';
import { overMori } from './_mori.js';

export default cluster('mi355x')
  .preset(overMori(models['qwen3.5-fp8'], 'lmsysorg/sglang:v0.5.16-rocm720-mi35x'))
  .disagg({ prefill: tp4, decode: tp8 })
  .flags({ 'moe-dense-tp-size': 1 })
  .fixedSeq(8192, 1024)
  .conc(doubling(8, 128))
  .eval('gsm8k');

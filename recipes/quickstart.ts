import { cluster, dep8, tp8 } from 'benchsmith';

// prettier-ignore
export default cluster('mi355x')
  .disagg({ prefill: tp8, decode: dep8 })
  .fixedSeq(8192, 1024)
  .conc([256, 512])
  .eval('gsm8k');

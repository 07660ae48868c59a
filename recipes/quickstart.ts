import { cluster, dep8, tp8 } from 'benchsmith';
import * as images from './_images.js';

// prettier-ignore
const quickstart = cluster('mi355x')
  .disagg({ prefill: tp8, decode: dep8 })
  .fixedSeq(8192, 1024)
  .conc([256, 512])
  .eval('gsm8k');

// The preset has an image of its own. Naming the project's lets this benchmark follow a bump.
export default quickstart.image(images.dsv4Rocm);

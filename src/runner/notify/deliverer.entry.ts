import { messageOf } from '../../base/error.js';
import { drainQueue } from './deliverer.js';
import { log } from './log.js';

const [stateDir = '.', queue = ''] = process.argv.slice(2);
drainQueue(stateDir, queue).catch((error) => {
  log(stateDir, `the deliverer stopped: ${messageOf(error)}`);
  process.exit(1);
});

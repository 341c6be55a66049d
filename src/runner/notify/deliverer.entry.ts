import { messageOf } from '../../base/error.js';
import { emptyLane } from './deliverer.js';
import { log } from './log.js';

const [stateDir = '.', lane = ''] = process.argv.slice(2);
emptyLane(stateDir, lane).catch((error) => {
  log(stateDir, `the deliverer stopped: ${messageOf(error)}`);
  process.exit(1);
});

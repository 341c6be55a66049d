import { messageOf } from '../../language/error.js';
import { emptyOutbox } from './deliverer.js';
import { log } from './log.js';

const [stateDir = '.'] = process.argv.slice(2);
emptyOutbox(stateDir).catch((error) => {
  log(stateDir, `the deliverer stopped: ${messageOf(error)}`);
  process.exit(1);
});

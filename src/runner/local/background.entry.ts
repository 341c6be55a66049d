// Drives one run for a caller that has detached. Its stderr is the run's background.log.
import { messageOf } from '../../base/error.js';
import { LocalEngine } from './local-engine.js';

const [runId = '', places = ''] = process.argv.slice(2);
const interrupt = new AbortController();
for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => interrupt.abort());

new LocalEngine(JSON.parse(places)).driveInBackground(runId, interrupt.signal).catch((error) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});

// Runs a container engine's client, and removes the container when ray cannot: a container is no child of ray's, so
// it would outlive a SIGKILL of ray and the ending of the run's processes.
import { spawn } from 'node:child_process';
import { exists } from '../../process/identity.js';

const WATCH_MS = 250;
const [owner = '', container = '', engine = '', ...args] = process.argv.slice(2);

spawn(engine, args, { stdio: 'inherit', windowsHide: true })
  .on('error', (error) => {
    console.error(`${engine} cannot be started: ${error.message}`);
    process.exit(127);
  })
  .on('exit', (code) => leave(code ?? 1));
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => leave(1));
setInterval(() => {
  if (process.ppid !== Number(owner) || !exists(Number(owner))) leave(1);
}, WATCH_MS);

function leave(code: number): void {
  // Outside the run's lineage, or whatever is ending this process would end the removal too.
  const env = { ...process.env, RAYMOND_LINEAGE: undefined };
  spawn(engine, ['rm', '--force', container], { env, detached: true, stdio: 'ignore', windowsHide: true });
  process.exit(code);
}

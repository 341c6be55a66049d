// Removes a container when stdin closes. A container is no child of ray's, so nothing else would end it if ray is killed.
import { spawnSync } from 'node:child_process';

const REMOVE_MS = 30_000;
const RETRY_MS = 1000;
const [engine = '', container = '', startMs = ''] = process.argv.slice(2);
const startsBy: number = Date.now() + Number(startMs);
/** Until ray says otherwise the image may still be on its way, and the container yet to appear. */
let settled = false;

process.stdin.on('data', () => (settled = true)).on('close', remove);
// The signal that stops ray is when this process is needed.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});

function remove(): void {
  const options = { encoding: 'utf8', timeout: REMOVE_MS, windowsHide: true } as const;
  // This removal takes the place of `--rm`'s, which would have taken the image's anonymous volumes with it.
  const args = ['rm', '--force', '--volumes', container];
  // The exit code is 0 for a missing container too, but only a removed one is printed.
  const removed = Boolean(spawnSync(engine, args, options).stdout?.trim());
  if (!removed && !settled && Date.now() < startsBy) setTimeout(remove, RETRY_MS);
}

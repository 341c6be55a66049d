import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../base/error.js';
import type { Config } from '../config/config.js';
import { DEFAULT_PORT } from '../config/defaults.js';

/** The page of a run, or of one of its asks. */
export function linkTo(stateDir: string, config: Config, runId: string, askId?: string): string {
  const base =
    config.notify?.base_url || daemonUrl(stateDir) || `http://127.0.0.1:${config.serve?.port || DEFAULT_PORT}`;
  const ask = askId === undefined ? '' : `/asks/${encodeURIComponent(askId)}`;
  return `${base.replace(/\/+$/, '')}/#/runs/${encodeURIComponent(runId)}${ask}`;
}

function daemonUrl(stateDir: string): string | undefined {
  return attempt(() => {
    const { url, pid } = JSON.parse(readFileSync(join(stateDir, 'daemon.json'), 'utf8'));
    // A killed daemon leaves its file behind. Signal 0 only tests for the process, and throws if it is gone.
    if (typeof pid === 'number') process.kill(pid, 0);
    return typeof url === 'string' ? url : undefined;
  });
}

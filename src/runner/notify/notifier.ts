import { join, resolve } from 'node:path';
import { messageOf } from '../../base/error.js';
import type { Run } from '../../machine/run.js';
import type { Blobs } from '../../machine/text.js';
import { listFolder } from '../../store/files.js';
import type { Places } from '../../store/places.js';
import { loadConfig } from '../config/config.js';
import type { Notifier } from './enqueue.js';

/** Undefined, with no more code loaded, unless the config names a command or a webhook. */
export async function notifierFor(run: Run, blobs: Blobs, places: Places): Promise<Notifier | undefined> {
  try {
    const project = resolve(run.roots.project, run.setup.startedFrom ?? '.');
    await sendWaiting(places.state, project);
    const { config } = await loadConfig(project, places);
    if (!config.notify?.command && !config.notify?.webhook) return undefined;
    const { createNotifier } = await import('./enqueue.js');
    return createNotifier(run, blobs, { config, project, stateDir: places.state });
  } catch (error) {
    const { log } = await import('./log.js');
    log(places.state, `${run.id}: no notifications are sent: ${messageOf(error)}`);
    return undefined;
  }
}

/** Sends what a killed deliverer or a reboot left behind. With an empty outbox, that costs one look at its folder. */
export async function sendWaiting(stateDir: string, project: string): Promise<void> {
  try {
    if (listFolder(join(stateDir, 'outbox')).every((name) => name === 'owners')) return;
    const { adoptAbandoned } = await import('./adopt.js');
    adoptAbandoned(stateDir, project);
  } catch (error) {
    const { log } = await import('./log.js');
    log(stateDir, `what waits in the outbox could not be sent: ${messageOf(error)}`);
  }
}

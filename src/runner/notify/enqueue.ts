import { type ChildProcess, spawn } from 'node:child_process';
import { join } from 'node:path';
import { messageOf } from '../../language/error.js';
import type { JournalEntry } from '../../machine/events.js';
import type { Run } from '../../machine/run.js';
import type { Blobs } from '../../machine/text.js';
import { liveness } from '../../process/identity.js';
import { inheritedEnvironment } from '../../steps/environment.js';
import { isOwned } from '../../store/ownership.js';
import type { Config } from '../config.js';
import { linkTo } from './link.js';
import { log } from './log.js';
import { notificationOf } from './notification.js';
import type { Notifier } from './notifier.js';
import { type AwaitedEntry, DELIVERY_FORMAT, Outbox, type Target } from './outbox.js';

interface Source {
  config: Config;
  /** Where the command runs. */
  project: string;
  stateDir: string;
}

/** The deliverer that this process last started, and the delivery that it was started for. */
let started: { child: ChildProcess; name: string } | undefined;

/** Puts a run's notifications in the outbox. Another process delivers them, so this one can exit at any time. */
export function createNotifier(run: Run, blobs: Blobs, { config, project, stateDir }: Source): Notifier {
  const { command, webhook, events, retries = 8, timeout = 30 } = config.notify ?? {};
  const targets: Target[] = [];
  if (command) targets.push({ kind: 'command', command, cwd: project });
  if (webhook) targets.push({ kind: 'webhook', url: webhook });
  const outbox = new Outbox(stateDir);
  const held = new Map<number, string[]>();

  function queue(entry: JournalEntry, awaits?: AwaitedEntry): string[] {
    const notification = notificationOf(entry, run, blobs, (askId) => linkTo(stateDir, config, run.id, askId));
    if (!notification || events?.includes(notification.event) === false) return [];
    return targets.map((target) => {
      const delivery = { format: DELIVERY_FORMAT, target, notification, retries, timeoutS: timeout, awaits };
      const name = outbox.add({ ...delivery, failures: 0, dueAt: 0 }, entry.at, entry.seq);
      wakeDeliverer(outbox, stateDir, name);
      return name;
    });
  }

  function logged(work: () => void): void {
    try {
      work();
    } catch (error) {
      log(stateDir, `${run.id}: a notification could not be queued: ${messageOf(error)}`);
    }
  }

  function hold(entry: JournalEntry, runFolder: string): void {
    logged(() => held.set(entry.seq, queue(entry, { runFolder, seq: entry.seq, at: entry.at })));
  }

  function notify(entry: JournalEntry): void {
    const names = held.get(entry.seq);
    held.delete(entry.seq);
    logged(() => {
      for (const name of names ?? []) outbox.release(name);
      if (!names) queue(entry);
    });
  }

  return Object.assign(notify, { hold });
}

/** A deliverer looks at the outbox again after each delivery and after letting it go, so a live one will find `name`. */
function wakeDeliverer(outbox: Outbox, stateDir: string, name: string): void {
  const starting = started && (started.child.exitCode ?? started.child.signalCode) === null && outbox.has(started.name);
  if (starting || isOwned(outbox.folder, liveness)) return;
  const child = spawn(process.execPath, [join(import.meta.dirname, 'deliverer.js'), stateDir], {
    cwd: stateDir,
    // With the lineage of an outer run, it would be ended when that run pauses.
    env: { ...inheritedEnvironment(process.env), RAYMOND_LINEAGE: undefined },
    stdio: 'ignore',
    detached: true,
    windowsHide: true,
  });
  child.on('error', (error) => log(stateDir, `the deliverer could not be started: ${error.message}`)).unref();
  started = { child, name };
}

import { messageOf } from '../../base/error.js';
import type { JournalEntry } from '../../machine/events.js';
import type { Run } from '../../machine/run.js';
import type { Blobs } from '../../machine/text.js';
import type { Config } from '../config/config.js';
import { DEFAULT_NOTIFY_RETRIES, DEFAULT_NOTIFY_TIMEOUT_S } from '../config/defaults.js';
import { linkTo } from './link.js';
import { log } from './log.js';
import { notificationOf } from './notification.js';
import { type AwaitedEntry, DELIVERY_FORMAT, type Target } from './outbox.js';
import { DeliveryQueue } from './queue.js';

/** Takes each entry of a run once it is recorded. It neither throws nor waits for a delivery. */
export interface Notifier {
  (entry: JournalEntry): void;
  /** Queues an entry's notification as held, before the entry is recorded, so that a crash cannot lose it. */
  hold(entry: JournalEntry, runFolder: string): void;
}

interface Source {
  config: Config;
  /** Where the command runs. */
  project: string;
  stateDir: string;
}

/** Puts a run's notifications in the outbox. Another process delivers them, so this one can exit at any time. */
export function createNotifier(run: Run, blobs: Blobs, { config, project, stateDir }: Source): Notifier {
  const { command, webhook, events } = config.notify ?? {};
  const { retries = DEFAULT_NOTIFY_RETRIES, timeout = DEFAULT_NOTIFY_TIMEOUT_S } = config.notify ?? {};
  const targets: Target[] = [];
  if (command) targets.push({ kind: 'command', command, cwd: project });
  if (webhook) targets.push({ kind: 'webhook', url: webhook });
  const queue = new DeliveryQueue(stateDir);
  const { outbox } = queue;
  const held = new Map<number, string[]>();

  function enqueue(entry: JournalEntry, awaits?: AwaitedEntry): string[] {
    const notification = notificationOf(entry, run, blobs, (askId) => linkTo(stateDir, config, run.id, askId));
    if (!notification || events?.includes(notification.event) === false) return [];
    return targets.map((target) => {
      const delivery = { format: DELIVERY_FORMAT, target, notification, retries, timeoutS: timeout, awaits };
      return queue.add(() =>
        outbox.add({ ...delivery, failures: 0, dueAt: 0, queuedIn: queue.id }, entry.at, entry.seq),
      );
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
    logged(() => held.set(entry.seq, enqueue(entry, { runFolder, seq: entry.seq, at: entry.at })));
  }

  function notify(entry: JournalEntry): void {
    const names = held.get(entry.seq);
    held.delete(entry.seq);
    logged(() => {
      for (const name of names ?? []) outbox.release(name);
      if (!names) enqueue(entry);
    });
  }

  return Object.assign(notify, { hold });
}

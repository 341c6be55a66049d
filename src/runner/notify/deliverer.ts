import { setTimeout } from 'node:timers/promises';
import { formatDuration } from '../../base/duration.js';
import { messageOf } from '../../base/error.js';
import { Deliverers } from './deliverers.js';
import { settleHeld } from './held.js';
import { log } from './log.js';
import { Outbox, queueOf } from './outbox.js';
import { describeTarget, send } from './send.js';

const POLL_MS = 200;
const MAX_BACKOFF_MS: number = 15 * 60_000;

/** A queue that no process has. */
const UNOWNED_QUEUE = 'parked';

/** Delivers until a queue is empty, unless another process is already doing that. */
export async function drainQueue(stateDir: string, queue: string): Promise<void> {
  const outbox = new Outbox(stateDir);
  const deliverers = new Deliverers(outbox);
  deliverers.forgetUnused();
  // Check again after releasing the queue: a process that added a delivery just before then started no deliverer.
  while (!outbox.isEmpty(queue)) {
    const ownership = deliverers.take(queue);
    if (!ownership) return;
    ownership.forgetDead();
    await new Deliverer(outbox, stateDir, queue).drain();
    ownership.release();
  }
}

/** Each target gets one delivery at a time, oldest first. One that waits for a retry holds up no other. */
class Deliverer {
  private readonly waiting: Map<string, { target: string; dueAt: number }> = new Map();
  private readonly busy: Set<string> = new Set();
  private fault: { error: unknown } | undefined;

  constructor(
    private readonly outbox: Outbox,
    private readonly stateDir: string,
    private readonly queue: string,
  ) {}

  async drain(): Promise<void> {
    while (!this.outbox.isEmpty(this.queue) || this.busy.size > 0) {
      for (const name of this.outbox.heldNames().sort()) if (this.isOwn(name)) this.settle(name);
      const names = this.outbox.names();
      for (const name of names) if (this.isOwn(name) && !this.waiting.has(name)) this.load(name);
      const targets = new Set(names.flatMap((name) => this.waiting.get(name)?.target ?? []));
      for (const target of targets) if (!this.busy.has(target)) void this.sendDue(target, names);
      await setTimeout(POLL_MS);
      // A fault of the outbox itself, such as a full disk, leaves the deliveries for the next deliverer.
      if (this.fault) throw this.fault.error;
    }
  }

  private isOwn(name: string): boolean {
    return queueOf(name) === this.queue;
  }

  /** Whether the deliverer of another queue is about to send this to `target`. */
  private goesFirst(name: string, target: string): boolean {
    try {
      const other = this.outbox.read(name);
      if (JSON.stringify(other.target) !== target || other.dueAt > Date.now()) return false;
      return !new Deliverers(this.outbox).isAbandoned(queueOf(name));
    } catch {
      // It has been sent, or is for its own deliverer to drop.
      return false;
    }
  }

  private settle(name: string): void {
    try {
      settleHeld(this.outbox, name);
    } catch (error) {
      log(this.stateDir, `outbox/${name} cannot be checked against its journal, and is dropped: ${messageOf(error)}`);
      this.outbox.removeHeld(name);
    }
  }

  private load(name: string): void {
    try {
      const { target, dueAt } = this.outbox.read(name);
      this.waiting.set(name, { target: JSON.stringify(target), dueAt });
    } catch (error) {
      log(this.stateDir, `outbox/${name} cannot be read, and is dropped: ${messageOf(error)}`);
      this.outbox.remove(name);
    }
  }

  private async sendDue(target: string, names: string[]): Promise<void> {
    this.busy.add(target);
    for (const name of names) {
      if (!this.isOwn(name) && this.goesFirst(name, target)) break;
      const next = this.waiting.get(name);
      if (next?.target !== target || next.dueAt > Date.now() || !this.outbox.has(name)) continue;
      await this.attempt(name).catch((error) => {
        this.fault = { error };
      });
      this.waiting.delete(name);
    }
    this.busy.delete(target);
  }

  private async attempt(name: string): Promise<void> {
    const delivery = this.outbox.read(name);
    const fault = await send(delivery);
    if (!fault) return this.outbox.remove(name);
    const { notification, target, failures, retries } = delivery;
    const failure = `${notification.id} (${notification.event}) to ${describeTarget(target)}: ${fault.cause}.`;
    if (delivery.basic && this.outbox.has(name)) {
      log(this.stateDir, `${failure} It lacked its project's variables, and waits for the next ray there.`);
      this.outbox.move(name, UNOWNED_QUEUE, { ...delivery, needsProject: true });
      return;
    }
    const again = !fault.final && failures < retries && this.outbox.has(name);
    const backoff = Math.min(1000 * 3 ** failures, MAX_BACKOFF_MS);
    const whatNext = again ? `Trying again in ${formatDuration(backoff)}.` : 'Given up.';
    log(this.stateDir, `${failure} ${whatNext}`);
    if (again) this.outbox.write(name, { ...delivery, failures: failures + 1, dueAt: Date.now() + backoff });
    else this.outbox.remove(name);
  }
}

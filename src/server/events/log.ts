import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { MIB } from '../../base/limits.js';
import type { EventWithRefs } from './translate.js';

const MAX_BYTES: number = 8 * MIB;

/** The latest events of the whole daemon. Every reader has only a position in it. */
export class EventLog {
  /** Tells this log's ids from those of another. */
  private readonly epoch: string = randomBytes(4).toString('hex');
  private readonly held: Map<number, string> = new Map();
  private readonly emitter: EventEmitter = new EventEmitter().setMaxListeners(0);
  private first = 1;
  private last = 0;
  private bytes = 0;

  add(event: EventWithRefs): void {
    const text = JSON.stringify(event);
    this.held.set(++this.last, text);
    this.bytes += text.length;
    for (; this.bytes > MAX_BYTES; this.first++) {
      this.bytes -= this.held.get(this.first)?.length ?? 0;
      this.held.delete(this.first);
    }
    this.emitter.emit('added');
  }

  get lastId(): string {
    return `${this.epoch}.${this.last}`;
  }

  /** The events after an id, then each new one. Where some are no longer held, a `stream_reset` stands for them. */
  async *after(id: string, signal: AbortSignal): AsyncGenerator<{ id: string; event: EventWithRefs }> {
    const [epoch, count] = id.split('.');
    let position = epoch === this.epoch ? Number(count) : Number.NaN;
    while (position !== this.last || (await once(this.emitter, 'added', { signal }).catch(() => false))) {
      const text = this.held.get(position + 1);
      position = text ? position + 1 : this.last;
      const event = text ? JSON.parse(text) : { type: 'stream_reset', Timestamp: new Date().toISOString() };
      yield { id: `${this.epoch}.${position}`, event };
    }
  }
}

import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { nanoid } from 'nanoid/non-secure';
import { replaceFile } from '../../base/files.js';
import { listFolder, makeFolder, unlessMissing } from '../../store/files.js';
import type { Notification } from './notification.js';

export const DELIVERY_FORMAT = 1;

const HELD = '.held';
const QUEUE_AND_TYPE = /(?:\.(\w+))?\.json$/;

export type Target = { kind: 'command'; command: string; cwd: string } | { kind: 'webhook'; url: string };

/** One notification on its way to one target. */
export interface Delivery {
  format: number;
  target: Target;
  notification: Notification;
  retries: number;
  timeoutS: number;
  failures: number;
  dueAt: number;
  awaits?: AwaitedEntry;
  /** The queue of the process that it came from. */
  queuedIn?: string;
  /** Its command gets only the basic variables, since a process of another project took it over. */
  basic?: boolean;
  /** Its command failed with only the basic variables, so only a process of its own project may take it over. */
  needsProject?: boolean;
}

/** The journal entry that a held delivery tells of. */
export interface AwaitedEntry {
  runFolder: string;
  seq: number;
  at: number;
}

export function queueOf(name: string): string {
  return QUEUE_AND_TYPE.exec(name)?.[1] ?? '';
}

/**
 * Deliveries that have not succeeded yet, a file each, so that they outlive every process. One that is written ahead of its
 * journal entry is held, under a longer name, until that is recorded.
 */
export class Outbox {
  readonly folder: string;

  constructor(stateDir: string) {
    this.folder = join(stateDir, 'outbox');
  }

  /** Returns the delivery's name. Names sort in the order of the events. */
  add(delivery: Delivery & { queuedIn: string }, at: number, seq: number): string {
    const name = `${at}-${String(seq).padStart(9, '0')}-${process.pid}-${nanoid(8)}.${delivery.queuedIn}.json`;
    makeFolder(this.folder);
    this.write(delivery.awaits ? name + HELD : name, delivery);
    return name;
  }

  names(): string[] {
    return listFolder(this.folder)
      .filter((name) => name.endsWith('.json'))
      .sort();
  }

  heldNames(): string[] {
    return listFolder(this.folder).flatMap((name) => (name.endsWith(HELD) ? name.slice(0, -HELD.length) : []));
  }

  /** Held ones are looked at first, since one may be released meanwhile. */
  isEmpty(queue: string): boolean {
    return ![...this.heldNames(), ...this.names()].some((name) => queueOf(name) === queue);
  }

  /** Returns the new name. Of two processes that move a delivery at once, one gets ENOENT. */
  move(name: string, queue: string, delivery: Delivery): string {
    const moved = name.replace(QUEUE_AND_TYPE, `.${queue}.json`);
    const held = existsSync(join(this.folder, name + HELD)) ? HELD : '';
    // Written first, so that no deliverer of the new queue sees it as it was.
    if (existsSync(join(this.folder, name + held))) this.write(name + held, delivery);
    renameSync(join(this.folder, name + held), join(this.folder, moved + held));
    return moved;
  }

  has(name: string): boolean {
    return [name + HELD, name].some((file) => existsSync(join(this.folder, file)));
  }

  /** Both its writer and the deliverer may do this. */
  release(name: string): void {
    unlessMissing(() => renameSync(join(this.folder, name + HELD), join(this.folder, name)));
  }

  readHeld(name: string): Delivery | undefined {
    return unlessMissing(() => this.read(name + HELD));
  }

  removeHeld(name: string): void {
    this.remove(name + HELD);
  }

  read(name: string): Delivery {
    const delivery: Delivery = JSON.parse(readFileSync(join(this.folder, name), 'utf8'));
    if (delivery.format !== DELIVERY_FORMAT)
      throw new Error(`its format is ${delivery.format}, not ${DELIVERY_FORMAT}`);
    return delivery;
  }

  write(name: string, delivery: Delivery): void {
    replaceFile(join(this.folder, name), JSON.stringify(delivery));
  }

  remove(name: string): void {
    rmSync(join(this.folder, name), { force: true });
  }
}

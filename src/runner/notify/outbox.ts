import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder, makeFolder, replaceFile } from '../../store/files.js';
import type { Notification } from './notification.js';

export const DELIVERY_FORMAT = 1;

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
}

/** Deliveries that have not succeeded yet, a file each, so that they outlive every process. */
export class Outbox {
  readonly folder: string;

  constructor(stateDir: string) {
    this.folder = join(stateDir, 'outbox');
  }

  /** Returns the delivery's name. Names sort in the order of the events. */
  add(delivery: Delivery, at: number, seq: number): string {
    const name = `${at}-${String(seq).padStart(9, '0')}-${process.pid}-${randomWord()}.json`;
    makeFolder(this.folder);
    this.write(name, delivery);
    return name;
  }

  names(): string[] {
    return listFolder(this.folder)
      .filter((name) => name.endsWith('.json'))
      .sort();
  }

  has(name: string): boolean {
    return existsSync(join(this.folder, name));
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

function randomWord(): string {
  return Math.random().toString(36).slice(2, 10);
}

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { skill } from '../../steps/skills/rig.js';
import type { Sandbox } from '../../support/sandbox.js';

export const KEY = 'hunter2-the-key';
export const SERVICE = join(import.meta.dirname, 'service.mjs');
export const COMMAND = `command: ${JSON.stringify([process.execPath, SERVICE])}`;

/** Adds the misbehaving service to the project's skills. */
export function addService(sandbox: Sandbox, { name = 'svc', header = COMMAND, mode = '' } = {}): void {
  const env = `\ufeff# Private.\r\nexport KEY="${KEY}"\r\nMODE=${mode}\r\nPIDS=${sandbox.path('pids')}\r\n`;
  sandbox.write(skill(name, header, '', { '.env': env }));
  onTestFinished(() => {
    for (const pid of living(sandbox)) process.kill(pid, 'SIGKILL');
  });
}

/** Every instance that has been started. */
export function started(sandbox: Sandbox): number[] {
  return sandbox.exists('pids') ? sandbox.read('pids').trim().split('\n').map(Number) : [];
}

export function living(sandbox: Sandbox): number[] {
  return started(sandbox).filter((pid) => environmentOf(pid).includes(sandbox.root));
}

/** Empty for a process that has ended. */
export function environmentOf(pid: number | string): string {
  try {
    return readFileSync(`/proc/${pid}/environ`, 'utf8');
  } catch {
    return '';
  }
}

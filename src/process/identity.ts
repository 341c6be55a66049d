import { spawnSync } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { readProcess, startedAt } from './table.js';

/** Identifies a process even after its pid is reused. Plain JSON. */
export interface ProcessIdentity {
  pid: number;
  /** On Linux the start time in clock ticks since boot. Elsewhere an epoch millisecond at which it was running. */
  started: string;
  /** Where the pid means something: host, Linux's boot id, pid namespace and macOS's boot id. */
  realm: string;
}

export type Liveness = 'alive' | 'dead' | 'unknown';

let own: ProcessIdentity | undefined;
let realm: string | undefined;

export function ownIdentity(): ProcessIdentity {
  own ??= identify(process.pid);
  return own;
}

/** For this process, or a child that has not been waited for. */
export function identify(pid: number): ProcessIdentity {
  const started = process.platform === 'linux' ? (readProcess(pid)?.started ?? '') : String(Date.now());
  return { pid, started, realm: ownRealm() };
}

export function liveness(identity: ProcessIdentity): Liveness {
  const [host, linuxBoot, namespace, macBoot] = identity.realm.split('|');
  const [ownHost, ownLinuxBoot, ownNamespace, ownMacBoot] = ownRealm().split('|');
  // Earlier versions record no boot id on macOS.
  const [boot, ownBoot] = macBoot && ownMacBoot ? [macBoot, ownMacBoot] : [linuxBoot, ownLinuxBoot];
  if (boot !== ownBoot) return host === ownHost ? 'dead' : 'unknown';
  // A boot id outlasts a change of host name, so the name counts only where there is none.
  if (namespace !== ownNamespace || (!boot && host !== ownHost)) return 'unknown';
  if (!exists(identity.pid)) return 'dead';
  if (process.platform === 'linux') {
    const entry = readProcess(identity.pid);
    if (!entry) return exists(identity.pid) ? 'unknown' : 'dead';
    return !entry.zombie && entry.started === identity.started ? 'alive' : 'dead';
  }
  const start = startedAt(identity.pid);
  return start === 'zombie' || (start !== undefined && start > Number(identity.started) + 1000) ? 'dead' : 'alive';
}

/** A negative id names a process group. */
export function exists(id: number): boolean {
  try {
    return process.kill(id, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

function ownRealm(): string {
  realm ??= [
    hostname(),
    orEmpty(() => readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').trim()),
    orEmpty(() => readlinkSync('/proc/self/ns/pid')),
    // In a field of its own, since an earlier version takes a boot id unlike its own for a dead process.
    ...(process.platform === 'darwin' ? [macBootId()] : []),
  ].join('|');
  return realm;
}

function macBootId(): string {
  return spawnSync('/usr/sbin/sysctl', ['-n', 'kern.bootsessionuuid'], { encoding: 'utf8' }).stdout?.trim() ?? '';
}

function orEmpty(read: () => string): string {
  try {
    return process.platform === 'linux' ? read() : '';
  } catch {
    return '';
  }
}

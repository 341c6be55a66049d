// Finds out whether a request comes from one of a run's own steps.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { listProcesses, readProcess } from './table.js';

/** A TCP connection to this process, by the ports of its two ends. */
export interface Connection {
  localPort?: number;
  remotePort?: number;
}

/**
 * If a request comes from a step of this run, returns that step's id. The caller is this process or, with
 * `connection`, the process at its other end. Ancestors and connections can be inspected only on Linux.
 */
export function callingStep(runId: string, connection?: Connection): string | undefined {
  const { RAYMOND_WORKFLOW_ID, RAYMOND_STEP_ID } = process.env;
  if (!connection && RAYMOND_WORKFLOW_ID === runId && RAYMOND_STEP_ID) return RAYMOND_STEP_ID;
  if (process.platform !== 'linux') return undefined;
  if (!connection) return stepOf(process.pid, runId);
  const known = new Map<number, string | undefined>();
  const candidates = listProcesses().filter(({ pid }) => stepOf(pid, runId, known) !== undefined);
  const socket = candidates.length > 0 ? socketAtOtherEnd(connection) : undefined;
  const caller = socket ? candidates.find(({ pid }) => openFilesOf(pid).includes(socket)) : undefined;
  return caller && known.get(caller.pid);
}

/** By the environment of the process, else of its nearest ancestor or group leader that has one of this run. */
function stepOf(pid: number, runId: string, known: Map<number, string | undefined> = new Map()): string | undefined {
  if (known.has(pid)) return known.get(pid);
  known.set(pid, undefined);
  const entry = readProcess(pid);
  if (!entry) return undefined;
  const variables = entry.environment().split('\0');
  const own = variables.includes(`RAYMOND_WORKFLOW_ID=${runId}`)
    ? variables.find((each) => each.startsWith('RAYMOND_STEP_ID='))?.slice('RAYMOND_STEP_ID='.length)
    : undefined;
  const step = own ?? stepOf(entry.parent, runId, known) ?? stepOf(entry.group, runId, known);
  known.set(pid, step);
  return step;
}

function socketAtOtherEnd({ localPort, remotePort }: Connection): string | undefined {
  const portOf = (address: string = ''): number => Number.parseInt(address.slice(address.indexOf(':') + 1), 16);
  const rows = ['tcp', 'tcp6'].flatMap((table) =>
    orNone(() => readFileSync(`/proc/net/${table}`, 'latin1').split('\n')),
  );
  const row = rows
    .map((line) => line.trim().split(/\s+/))
    .find(
      ([, from, to, , , , , , , inode]) => portOf(from) === remotePort && portOf(to) === localPort && inode !== '0',
    );
  return row && `socket:[${row[9]}]`;
}

function openFilesOf(pid: number): string[] {
  return orNone(() => readdirSync(`/proc/${pid}/fd`)).flatMap((fd) =>
    orNone(() => [readlinkSync(`/proc/${pid}/fd/${fd}`)]),
  );
}

/** A process may end, or close a file, while it is being looked at. */
function orNone(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}

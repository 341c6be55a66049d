import { reasonOf } from '../../base/error.js';
import { fetchWithProxy } from '../../base/fetch.js';
import { createSupervisor } from '../../process/lineage.js';
import type { Environment } from '../../process/supervisor.js';
import { describeEnding } from '../../process/supervisor.js';
import { VERSION } from '../version.js';
import { basicEnvironment } from './basic-environment.js';
import type { Delivery, Target } from './outbox.js';

export interface Fault {
  cause: string;
  /** Another try would meet the same refusal. */
  final?: boolean;
}

/** Tries a delivery once. Nothing comes back if it arrived. */
export function send({ target, notification, timeoutS, basic }: Delivery): Promise<Fault | undefined> {
  const json = JSON.stringify(notification);
  const signal = AbortSignal.timeout(Math.ceil(timeoutS * 1000));
  return target.kind === 'command'
    ? runCommand({ ...target, env: basic ? basicEnvironment(process.env) : process.env }, json, signal)
    : post(target.url, json, notification.id, signal);
}

/** For the log. A webhook's path, like a command's arguments, is often its secret. */
export function describeTarget(target: Target): string {
  return target.kind === 'command' ? 'the command' : `the webhook at ${new URL(target.url).origin}`;
}

async function runCommand(
  { command, cwd, env }: { command: string; cwd: string; env: Environment },
  json: string,
  signal: AbortSignal,
): Promise<Fault | undefined> {
  const ending = await createSupervisor({ token: `notify${process.pid}` }).run({
    ...{ command, args: [], shell: true, cwd, env },
    ...{ stdin: `${json}\n`, idleMs: 0, signal, onStdout: (): void => {} },
  });
  const said = ending.stderrTail.trim() && ` (${ending.stderrTail.trim().slice(-500)})`;
  if (ending.how === 'exited' && ending.code === 0) return undefined;
  return { cause: `it ${describeEnding(ending, 'timed out')}${said}` };
}

async function post(url: string, body: string, id: string, signal: AbortSignal): Promise<Fault | undefined> {
  const headers = { 'content-type': 'application/json', 'user-agent': `ray/${VERSION}`, 'idempotency-key': id };
  try {
    // A followed redirect would turn the POST into a GET, which would pass for a delivery.
    const response = await fetchWithProxy(url, { method: 'POST', headers, body, signal, redirect: 'manual' });
    await response.body?.cancel();
    const { ok, status } = response;
    return ok ? undefined : { cause: `it answered ${status}`, final: status < 500 && status !== 408 && status !== 429 };
  } catch (error) {
    return { cause: signal.aborted ? 'it timed out' : reasonOf(error) };
  }
}

import type { ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';
import type { Ending, Launch } from './supervisor.js';

export const STDERR_TAIL_CHARS: number = 4000;
/** How long output may trail the exit, as it does through `exec > >(tee log)`. */
const TRAILING_OUTPUT_MS: number = 250;
export const MAX_TIMER_MS: number = 2 ** 31 - 1;

/** Feeds and reads a started process until it ends. `endTree` ends it and all that it started. */
export function watch(child: ChildProcess, launch: Launch, endTree: () => Promise<unknown>): Promise<Ending> {
  return new Promise((resolve) => {
    let stderrTail = '';
    let settled = false;
    let stopping: Promise<'idle' | 'aborted'> | undefined;
    let trailing: NodeJS.Timeout | undefined;
    const idle = launch.idleMs > 0 ? setTimeout(stop, Math.min(launch.idleMs, MAX_TIMER_MS), 'idle') : undefined;

    function stop(how: 'idle' | 'aborted'): void {
      const ended = (): typeof how => {
        child.kill('SIGKILL');
        trailing ??= setTimeout(settle, TRAILING_OUTPUT_MS);
        return how;
      };
      stopping ??= endTree().then(ended, ended);
    }

    function abort(): void {
      stop('aborted');
    }

    function stopWatching(): void {
      clearTimeout(idle);
      launch.signal.removeEventListener('abort', abort);
    }

    async function settle(): Promise<void> {
      const how = stopping && (await stopping);
      if (settled) return;
      settled = true;
      stopWatching();
      clearTimeout(trailing);
      child.stdin?.destroy();
      // The pipes stay open, or a background child would die of SIGPIPE, but they must not keep ray alive.
      for (const pipe of [child.stdout, child.stderr]) if (!pipe?.destroyed) (pipe as Socket).unref();
      if (how) resolve({ how, stderrTail });
      else if (child.signalCode) resolve({ how: 'signalled', signal: child.signalCode, stderrTail });
      else resolve({ how: 'exited', code: child.exitCode ?? 1, stderrTail });
    }

    child.stdout?.setEncoding('utf8').on('data', (text: string) => {
      if (settled) return;
      if (!trailing) idle?.refresh();
      launch.onStdout(text);
    });
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      if (settled) return;
      if (!trailing) idle?.refresh();
      stderrTail = (stderrTail + text).slice(-STDERR_TAIL_CHARS);
      launch.onStderr?.(text);
    });
    // A program may exit without reading its input.
    child.stdin?.on('error', () => {});
    if (typeof launch.stdin !== 'object') child.stdin?.end(launch.stdin);
    else if (child.stdin) launch.stdin.pipe(child.stdin);
    child.on('close', settle).on('exit', () => {
      stopWatching();
      // Timers run before pipes are read, so after a stall one more turn of the loop collects what is waiting.
      if (!settled) trailing ??= setTimeout(() => setImmediate(settle), TRAILING_OUTPUT_MS);
    });
    if (launch.signal.aborted) abort();
    else launch.signal.addEventListener('abort', abort);
  });
}

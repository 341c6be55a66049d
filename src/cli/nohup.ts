// Detects nohup from indirect signs, since Node resets ignored signals before any script can look at them.
import { closeSync, fstatSync, openSync, readFileSync } from 'node:fs';
import { isatty } from 'node:tty';
import { attempt } from '../base/error.js';

let known: boolean | undefined;

/** Whether ray was started to outlive its terminal. The first call must come while the terminal is still open. */
export function underNohup(): boolean {
  known ??= !isatty(1) && !isatty(2) && (startedByNohup() || parentIgnoresHangup() || detachedFromTerminal());
  return known;
}

/** bash and zsh put the program that they start in `_`. */
function startedByNohup(): boolean {
  return /(?:^|\/)g?nohup$/.test(process.env._ ?? '');
}

/** As when a script that calls ray runs under nohup. Only Linux tells. SIGHUP is the mask's lowest bit. */
function parentIgnoresHangup(): boolean {
  const status = attempt(() => readFileSync(`/proc/${process.ppid}/status`, 'latin1'));
  return /^SigIgn:\s*\w*[13579bdf]$/m.test(status ?? '');
}

/** There is a terminal, but stdin is not it and messages go to a file: the state that nohup leaves. */
function detachedFromTerminal(): boolean {
  try {
    const stderr = fstatSync(2);
    if (isatty(0) || stderr.isFIFO() || stderr.isSocket()) return false;
    closeSync(openSync('/dev/tty', 'r'));
    return true;
  } catch {
    return false;
  }
}

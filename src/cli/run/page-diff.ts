// Shows the change that an ask is about through the user's git pager.
import { readFileSync, statSync } from 'node:fs';
import { execa } from 'execa';
import { messageOf } from '../../base/error.js';
import { MAX_SHOWN_PATCH_BYTES, patchLines, summaryLines } from '../../base/patch.js';
import type { DiffView } from '../../runner/views/schemas/asking.js';

const COLORS: [start: RegExp, code: number][] = [
  [/^diff --git /, 1],
  [/^@@/, 36],
  [/^\+/, 32],
  [/^-/, 31],
];

/** Resolves when the pager is closed. Returns why the patch was not shown, if it was not. */
export async function pageDiff(diff: DiffView, signal?: AbortSignal): Promise<string | undefined> {
  if (diff.stats.files === 0) return undefined;
  const lines = summaryLines(diff);
  let reason: string | undefined;
  try {
    if (statSync(diff.path).size > MAX_SHOWN_PATCH_BYTES) reason = `The patch is past 1 MiB. Read it in ${diff.path}`;
    else lines.push('', patchLines(readFileSync(diff.path, 'utf8')).map(colored).join('\n'));
  } catch (error) {
    reason = `The patch cannot be read: ${messageOf(error)}`;
  }
  await page(`${lines.join('\n')}\n`, signal);
  return reason;
}

function colored(line: string): string {
  const code = process.stderr.hasColors() && COLORS.find(([start]) => start.test(line))?.[1];
  return code ? `\x1b[${code}m${line}\x1b[m` : line;
}

/** Without a pager that works, the text goes straight to the terminal. */
async function page(text: string, signal?: AbortSignal): Promise<void> {
  const { stdout: pager } = await execa('git', ['var', 'GIT_PAGER'], { reject: false });
  // The defaults that git gives its pager. Stdout is left to the result.
  const env = { LESS: 'FRX', LV: '-c', ...process.env };
  const options = { shell: true, env, input: text, stdout: 2, stderr: 2, reject: false, cancelSignal: signal } as const;
  const wasShown = pager && (await execa(pager, options)).exitCode === 0;
  if (!wasShown && !signal?.aborted) process.stderr.write(text);
}

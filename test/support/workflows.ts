import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import type { Exit, Files, Options, Sandbox } from './sandbox.js';

/** A shell state that notes its name in `ran.log` of the directory it runs in, then prints `output`. */
export function logged(name: string, output: string): string {
  return `echo "${name}" >> ran.log\ncat <<END\n${output}\nEND\n`;
}

/** A line of shell that waits until the test creates `file`. */
export function waitFor(file: string): string {
  return `until [ -e ${file} ]; do sleep 0.05; done\n`;
}

/** Two asks in a row. The result is `first,second`. */
export const TWO_ASKS: Files = {
  'w/1_START.sh': logged('start', '<ask next="2_MID">First?</ask>'),
  'w/2_MID.sh': `printf %s "$RAYMOND_INPUT" > first\n${logged('mid', '<ask next="3_END">Second?</ask>')}`,
  'w/3_END.sh': logged('end', '<result>$(cat first),$RAYMOND_INPUT</result>'),
};

/** One ask with these attributes. The result is `[answer]`. */
export function oneAsk(attributes = ''): Files {
  return {
    'w/START.sh': logged('start', `<ask next="END" ${attributes}>Go?</ask>`),
    'w/END.sh': logged('end', '<result>[$RAYMOND_INPUT]</result>'),
  };
}

export function ran(box: Sandbox): string[] {
  return box.exists('ran.log') ? box.read('ran.log').trim().split('\n') : [];
}

/** Starts the workflow `w`, expects it to ask, and gives the JSON. */
export async function pause(box: Sandbox, args: string[] = [], options?: Options) {
  const exit = await box.ray(['w', '--on-ask=pause', ...args], options);
  expect(exit.code, exit.stderr).toBe(2);
  return exit.json;
}

/** Answers the ask that an exit 2 showed, by its id. */
export function answer(box: Sandbox, shown, text: string, args: string[] = []): Promise<Exit> {
  return box.ray(['--resume', shown.run_id, '--ask-id', shown.asking.ask_id, '--input', text, ...args]);
}

export function expectResult(exit: Exit, result: string): void {
  expect({ code: exit.code, stdout: exit.stdout }, exit.stderr).toEqual({ code: 0, stdout: `${result}\n` });
}

/** Exit 1, nothing on stdout, this message and no stack trace. */
export function expectError(exit: Exit, message: string | RegExp): void {
  expect({ code: exit.code, stdout: exit.stdout }, exit.stderr).toEqual({ code: 1, stdout: '' });
  expect(exit.stderr).toMatch(message);
  expect(exit.stderr).not.toMatch(/^\s+at .*:\d+:\d+/m);
}

export function isAlive(pid: number | string): boolean {
  try {
    process.kill(Number(pid), 0);
    // An orphan that nobody has reaped is dead all the same.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${Number(pid)}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

export async function untilPast(time: string): Promise<void> {
  await expect.poll(() => Date.now() > Date.parse(time)).toBe(true);
}

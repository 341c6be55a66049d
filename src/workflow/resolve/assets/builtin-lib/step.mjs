// What a script state gets from ray, and hands back.
import { execFileSync, execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const { RAYMOND_INPUT_FILE, RAYMOND_VARS_FILE } = process.env;

export const input = RAYMOND_INPUT_FILE ? readFileSync(RAYMOND_INPUT_FILE, 'utf8') : '';
export const vars = JSON.parse(readFileSync(RAYMOND_VARS_FILE, 'utf8'));

export function fail(message) {
  console.error(message);
  process.exit(1);
}

/** On Windows ray is a batch file, which only cmd can start, so text that someone else wrote goes in `stdin`. */
export function run(program, args, stdin = '') {
  if (process.platform === 'win32') execSync([program, ...args].map((word) => `"${word}"`).join(' '), { input: stdin });
  else execFileSync(program, args, { input: stdin });
}

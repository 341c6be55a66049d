import { execFileSync, execSync } from 'node:child_process';

/**
 * Runs a program with `text` on its stdin. On Windows RAYMOND_BIN is a batch file, which only cmd can start, so
 * anything that someone else wrote goes in `text` and never in `args`.
 */
export function run(program, args, text) {
  if (process.platform === 'win32') execSync(`"${program}" ${args.join(' ')}`, { input: text });
  else execFileSync(program, args, { input: text });
}

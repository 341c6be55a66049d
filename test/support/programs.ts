import { spawnSync } from 'node:child_process';

/** The path of a program on the PATH. For `describe.skipIf(!program('x'))`; in CI a missing one is an error. */
export function program(name: string): string | undefined {
  const path = spawnSync('sh', ['-c', 'command -v "$0"', name], { encoding: 'utf8' }).stdout.trim();
  if (path) return path;
  if (process.env.CI) throw new Error(`${name} is not installed. Add it to .ci/install-tools.`);
  console.warn(`Skipping the tests that need ${name}, which is not installed.`);
  return undefined;
}

// `npm run test:properties`: runs every test file that uses fast-check or SEED, with a new seed unless SEED gives one.
import { spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const seed = process.env.SEED || String(randomInt(2 ** 31));
const patterns = process.argv.slice(2);
const files = testsIn('test')
  .filter((file) => /fast-check|\bSEED/.test(readFileSync(join(root, file), 'utf8')))
  .filter((file) => patterns.length === 0 || patterns.some((pattern) => file.includes(pattern)));
if (files.length === 0) {
  console.error(`No property test's file has ${patterns.join(' or ')} in its path.`);
  process.exit(1);
}

console.log(`Seed ${seed}`);
const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--config', 'test/vitest.config.ts'];
const env = { ...process.env, SEED: seed };
const { status } = spawnSync(process.execPath, [...vitest, ...files], { cwd: root, env, stdio: 'inherit' });
console.log(`To repeat this run: SEED=${seed} npm run test:properties`);
process.exitCode = status ?? 1;

/** @param {string} folder @returns {string[]} */
function testsIn(folder) {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) return entry.name === 'node_modules' ? [] : testsIn(path);
    return path.endsWith('.test.ts') ? [path] : [];
  });
}

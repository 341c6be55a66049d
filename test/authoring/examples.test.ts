import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository, Sandbox } from '../support/sandbox.js';

const folder = join(repository, 'examples');
const examples = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());

test.each(examples.map(({ name }) => name))('%s passes lint, and its cases take every transition', async (name) => {
  const box = new Sandbox();
  const [lint, tested] = await Promise.all(
    ['lint', 'test'].map((verb) => box.ray([verb, join(folder, name), '--json'])),
  );
  expect(lint.json).toEqual([]);
  expect(tested.code, tested.stdout + tested.stderr).toBe(0);
  expect(tested.json.transitions.untaken).toEqual([]);
});

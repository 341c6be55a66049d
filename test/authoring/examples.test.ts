import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isWorkflow } from '../../src/skills/format/kind.js';
import { repository, Sandbox } from '../support/sandbox.js';

const folder = join(repository, 'examples');
// The other examples are skills with no states.
const workflows = readdirSync(folder, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name)
  .filter((name) => isWorkflow(join(folder, name), readdirSync(join(folder, name))));

test.each(workflows)('%s passes lint, and its cases take every transition', async (name) => {
  const box = new Sandbox();
  const [lint, tested] = await Promise.all(
    ['lint', 'test'].map((verb) => box.ray([verb, join(folder, name), '--json'])),
  );
  expect([lint.code, lint.json]).toEqual([0, []]);
  expect(tested.code, tested.stdout + tested.stderr).toBe(0);
  expect(tested.json.transitions.untaken).toEqual([]);
});

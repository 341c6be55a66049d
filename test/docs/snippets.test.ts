import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useAgentClis } from '../support/agent-clis.js';
import { inOrder, startModelServer } from '../support/model-server.js';
import { repository, Sandbox } from '../support/sandbox.js';
import { answer, expectResult } from '../support/workflows.js';

const read = (page: string) => readFileSync(join(repository, page), 'utf8');

test("the README's workflow asks, and acts on the answer", async () => {
  const states = [...read('README.md').matchAll(/^ {2}(\d_\w+\.\w+) +(.+)$/gm)];
  const box = new Sandbox(Object.fromEntries(states.map(([, name, text]) => [`review/${name}`, text])));
  const model = await startModelServer(inOrder('Two risks.', '<ask options="merge,drop">Two risks.</ask>'));
  useAgentClis(box, model);

  const shown = await box.ray(['review', '--input', 'plan.md', '--on-ask=pause']);
  expect(shown.code, shown.stderr).toBe(2);
  expect(model.requests[0].prompt).toContain('Read plan.md');
  expect(shown.json.asking).toMatchObject({ prompt: 'Two risks.', options: ['merge', 'drop'] });
  expectResult(await answer(box, shown.json, 'merge'), 'Decision: merge');
});

test("the library page's program runs its workflow to the end", async () => {
  const box = new Sandbox({ 'main.mjs': /```js\n(.*?)```/s.exec(read('docs/library.md'))[1] });
  cpSync(join(repository, 'examples/parallel-review'), box.path('examples/parallel-review'), { recursive: true });
  mkdirSync(box.path('node_modules'));
  symlinkSync(repository, box.path('node_modules/ray-workflows'), 'junction');

  const { code, stdout, stderr } = await box.start(process.execPath, ['main.mjs']).exit;
  expect(code, stderr).toBe(0);
  expect(stderr).toContain('Move billing to a new provider');
  expect(stdout).toMatch(/^APPROVED\n/);
});

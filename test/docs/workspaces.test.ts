import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commitProject } from '../support/change.js';
import { repository, Sandbox } from '../support/sandbox.js';
import { answer, expectResult } from '../support/workflows.js';

test('the example of the page on workspaces lands the revised change', async () => {
  const page = readFileSync(join(repository, 'docs/workspaces.md'), 'utf8');
  const blocks = [...page.matchAll(/^```\w+\n(?:<!--|#) (\w+\/\S+).*?\n(.*?)^```/gms)];
  const files = Object.fromEntries(blocks.map(([, name, text]) => [name, text]));
  files['change/workflow.yaml'] += 'backend: {name: command, options: {command: [tee, hello.txt]}}';
  const box = new Sandbox(files);
  const git = commitProject(box);

  const first = (await box.ray(['change', '--input', 'Add a greeting', '--on-ask=pause'])).json;
  expect(first.asking.diff.files).toMatchObject([{ path: 'hello.txt', status: 'added' }]);
  const revise = ['--ask-id', first.asking.ask_id, '--input', 'revise', '--comment', 'In French'];
  const second = (await box.ray(['--resume', first.run_id, ...revise])).json;
  expect(box.exists('hello.txt')).toBe(false);
  expectResult(await answer(box, second, 'merge'), git('rev-parse', 'HEAD').trim());
  expect(box.read('hello.txt')).toContain('In French');
  expect(git('log', '--format=%s')).toBe('Add a greeting\nStart\n');
});

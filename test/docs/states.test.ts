import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository, Sandbox } from '../support/sandbox.js';
import { answer, expectResult } from '../support/workflows.js';

const page = readFileSync(join(repository, 'docs/states.md'), 'utf8');
const blocks = [...page.matchAll(/^```\w+\n(?:<!--|#) (\w+\/\S+).*?\n(.*?)^```/gms)];
const files = Object.fromEntries(blocks.map(([, name, text]) => [name, text]));

test('the first example of the page on states survives a failed test, and ends with the review', async () => {
  const box = new Sandbox({
    ...files,
    'implement/workflow.yaml':
      'backend: {name: command, options: {command: [sed, -n, "s/^Review.*/{\\"verdict\\":\\"pass\\"}/p; /^Plan/p; /^Carry/p"]}}',
    'package.json': JSON.stringify({ scripts: { test: 'test -e tried || { touch tried; exit 1; }' } }),
  });
  const shown = (await box.ray(['implement', '--var', 'issue=42', '--on-ask=pause'])).json;
  expect(shown.asking).toMatchObject({ prompt: 'Plan issue 42.', options: ['go', 'drop'] });
  expectResult(await answer(box, shown, 'go'), '{"verdict":"pass"}');
  expect((await box.ray(['show', shown.run_id, '3_CODE'])).stdout).toMatch(/visit 2.*exited with code 1/s);
});

test('its wait takes the event that its commands send', async () => {
  const box = new Sandbox({ ...files, 'deploy/GIVE_UP.sh': 'echo "<result>no CI</result>"' });
  const [start, signal] = [...page.matchAll(/^ray (.*\bd1\b.*?) +#/gm)].map(([, words]) => words.split(' '));
  expect((await box.ray(start)).code).toBe(3);
  expectResult(await box.ray(signal), 'CI says passed');
});

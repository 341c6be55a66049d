import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { discoverWorkflows } from '../../../src/workflow/resolve/discover.js';
import { DONE, project } from '../support.js';

test('packages, zips and YAML workflows are found, and the broken ones are listed', async () => {
  const { box, resolver, zip } = project({
    'r/dir/workflow.yaml': 'id: z',
    'r/dir/states/START.md': '<reset-workflow>../../single.yaml</reset-workflow>',
    'r/single.yaml': 'states:\n  START: {prompt: "<ask next=\'START\'>?</ask>"}',
    'r/bare/START.md': DONE,
    'r/near/START.md': DONE,
    'r/near/workflow.yml': '',
    'r/ci/workflow.yml': '',
    'r/ci/NOTES.md': '',
    'r/compose.yaml': 'services: [',
    'r/broken.yaml': 'states: [',
    'r/empty/workflow.yaml': '',
    'r/unzipped/ray-pack.json': '{"version": 1, "workflow": "workflows/wrapped.yaml"}',
    'r/unzipped/workflows/wrapped.yaml': 'states: {START: {sh: ls}}',
    'r/torn.zip': 'PK',
    's/twin/workflow.yaml': 'id: z',
    's/twin/START.md': DONE,
  });
  await zip('r/packed.zip', { 'workflow.yaml': '', 'START.md': DONE });
  await zip('r/photos.zip', { 'a.png': '' });
  const { workflows, problems } = await discoverWorkflows(
    ['r', 'r/', 's', 'gone'].map((root) => box.path(root)),
    resolver,
  );
  expect(workflows.map(({ description }) => [description.id, description.requires_human_input])).toEqual([
    ['packed', false],
    ['single', true],
    ['wrapped', false],
    ['z', true],
  ]);
  expect(Object.fromEntries(problems.map(({ path, error }) => [basename(path), error]))).toEqual({
    gone: expect.stringContaining('cannot be listed'),
    'broken.yaml': expect.stringContaining('YAML cannot be read'),
    empty: expect.stringContaining('no entry state'),
    near: expect.stringContaining('Rename it to workflow.yaml'),
    'torn.zip': expect.stringContaining('not a usable zip'),
    twin: expect.stringContaining('the id z is taken'),
  });
});

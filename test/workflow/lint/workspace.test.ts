import { expect, test } from 'vitest';
import { buildGraph } from '../../../src/workflow/analysis/graph.js';
import { checkBeforeRun } from '../../../src/workflow/analysis/preflight.js';
import { convertWorkflow } from '../../../src/workflow/convert/convert.js';
import { draw } from '../../../src/workflow/diagram/drawing.js';
import { lintSpecifier } from '../../../src/workflow/lint/lint.js';
import { DONE, project } from '../support.js';

const front = (lines, body = 'Text') => `---\n${lines}\n---\n${body}`;
const LAND = { 'LAND.md': front('land: true') };
const approval = (lines) => ({
  'START.md': front(lines),
  'CODE.md': front('next: START'),
  ...LAND,
});

function open(files, manifest = 'workspace: worktree') {
  const all = Object.entries({ 'workflow.yaml': manifest, ...files });
  return project(Object.fromEntries(all.map(([file, text]) => [`w/${file}`, text])));
}

async function lint(files, manifest?) {
  const { box, resolver } = open(files, manifest);
  const findings = await lintSpecifier('w', box.project, resolver, { windows: false });
  return findings
    .filter(({ severity }) => severity !== 'info')
    .map(({ severity, check, file, line }) => `${severity} ${check} ${file}:${line}`);
}

test.each([
  ['land: true', 'Text', []],
  ['land: Branch\nsave_as: commit\nretries: 1', 'Text', []],
  ['merge: all', '', []],
  ['merge: { branch: "{{input}}" }', '', []],
  ['land: true', ' \n', ['error frontmatter-parse-error START.md:2']],
  ['land: main\nnext: result', 'Text', ['error frontmatter-parse-error START.md:2']],
  ['merge: true\nnext: result', 'Text', ['error frontmatter-parse-error START.md:2']],
  ['merge: { brnch: x }\nnext: result', 'Text', ['error frontmatter-parse-error START.md:2']],
  ['land: true\nmerge: all', 'Text', ['error conflicting-settings START.md:3']],
  ['land: true\nask: true', 'Text', ['error conflicting-settings START.md:2']],
  ['merge: all\nmodel: opus', '', ['error conflicting-settings START.md:3']],
  ['land: true\ntimeout: 5', 'Text', ['error conflicting-settings START.md:3']],
  ['land: true', DONE, ['warning ignored-tag START.md:4']],
  ['ask: { diff: true }\nnext: { go: result }', 'Text', []],
  ['ask: { diff: true }\nnext: result', 'Text', ['error invalid-ask START.md:2']],
  ['ask: { diff: true }\nnext: { go: result, default: result }', 'Text', ['error invalid-ask START.md:2']],
  ['ask: { diff: maybe, options: [go] }\nnext: result', 'Text', ['error invalid-ask START.md:2']],
])('the settings %j with the text %j', async (lines, body, expected) => {
  expect(await lint({ 'START.md': front(lines, body) })).toEqual(expected);
});

test('a script cannot land, and the tag of a diff ask needs options', async () => {
  expect(await lint({ '1_A.sh': '# ray: land: true\n' })).toEqual(['error conflicting-settings 1_A.sh:1']);
  const ask = (attributes) => ({ 'START.md': `<ask next="LAND" ${attributes}>Well?</ask>`, ...LAND });
  expect(await lint(ask('diff="true"'))).toEqual(['error invalid-ask START.md:1']);
  expect(await lint(ask('diff="true" options="go,drop"'))).toEqual([]);
});

test('what needs a workspace is only a warning without one, even when strict', async () => {
  const files = {
    '1_A.md': front('merge: all', ''),
    '2_B.md': front('ask: { diff: true, options: [go] }'),
    '3_C.md': front('land: true', 'From {{base_commit}} on {{base_branch}}'),
  };
  expect(await lint(files, 'strict: true')).toEqual(
    Object.keys(files).map((file) => `warning missing-workspace ${file}:2`),
  );
  expect(await lint(files, 'strict: true\nworkspace: Worktree')).toEqual([]);
});

test("a fork's workspace is checked only in a workflow that has one", async () => {
  const fork = (value) => ({ 'START.md': `<fork next="A" workspace="${value}">A</fork>`, 'A.md': DONE });
  expect(await lint(fork('mine'))).toEqual(['error invalid-attribute START.md:1']);
  expect(await lint(fork('Own'))).toEqual([]);
  expect(await lint(fork('mine'), 'workspace: none')).toEqual([]);
});

test.each([
  ['ask: { diff: true }\nnext: { merge: LAND, revise: CODE }', []],
  ['ask: { diff: true }\nnext: { revise: CODE, merge: LAND }', ['warning approval-not-first START.md:3']],
  [
    'ask: { diff: true, options: [drop, Merge, revise] }\nnext: { merge: LAND, revise: CODE, default: result }',
    ['warning approval-not-first START.md:2'],
  ],
  ['ask: { diff: true, options: [merge, revise] }\nnext: { revise: CODE, default: LAND }', []],
  ['ask: true\nnext: { revise: CODE, merge: LAND }', []],
])('the first option of %j', async (lines, expected) => {
  expect(await lint(approval(lines))).toEqual(expected);
});

test('faults are found before a run', async () => {
  const { resolve } = open(
    { '1_A.md': front('merge: "{{vars.winer}}"', ''), '2_B.md': front('land: true', '') },
    'strict: true\nworkspace: { form: main }',
  );
  expect((await checkBeforeRun((await resolve('w')).scope, false)).errors).toEqual([
    expect.stringMatching(/workflow\.yaml:2: .*workspace\.form.*Did you mean from/),
    expect.stringMatching(/1_A\.md:2: nothing sets \{\{vars\.winer\}\}/),
    expect.stringMatching(/2_B\.md:2: land needs a commit message/),
  ]);
});

test('convert keeps the settings, and a diagram shows them', async () => {
  const { box, resolve, resolver } = open(
    {
      'START.md': front('merge: { branch: 1.10 }\nnext: ASK', ''),
      'ASK.md': front('ask: { diff: true }\nnext: { go: LAND }'),
      'LAND.md': front('land: branch'),
    },
    'workspace: { from: 1.10, copy: .env, setup: npm ci }',
  );
  const { yaml } = await convertWorkflow((await resolve('w')).scope, box.path('one.yaml'), resolver);
  box.write({ 'one.yaml': yaml });
  const graph = buildGraph((await resolve('one.yaml')).scope, false);
  expect(graph.scope.manifest().workspace).toEqual({ from: '1.10', copy: ['.env'], setup: 'npm ci' });
  expect([...graph.nodes.values()].map(({ settings }) => settings)).toMatchObject([
    { ask: { diff: 'true' } },
    { land: 'branch' },
    { merge: { branch: '1.10' } },
  ]);
  const { boxes } = draw(graph, graph.entry);
  expect(boxes.map(({ kind, label }) => `${kind} ${label}`).sort()).toEqual([
    'ask ASK.md',
    'end result',
    'script LAND.md (land)',
    'script START.md (merge)',
    'start start',
  ]);
});

test('in a single file, a merge state needs no prompt', async () => {
  const { box, resolver } = project({ 'w.yaml': 'workspace: worktree\nstates:\n  START: { merge: all }\n' });
  expect(await lintSpecifier('w.yaml', box.project, resolver, { windows: false })).toEqual([]);
});

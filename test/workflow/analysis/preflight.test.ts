import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { buildGraph } from '../../../src/workflow/analysis/graph.js';
import { checkBeforeRun } from '../../../src/workflow/analysis/preflight.js';
import { scanForAsks } from '../../../src/workflow/analysis/scan.js';
import { convertWorkflow } from '../../../src/workflow/convert/convert.js';
import { directoryOpener } from '../../../src/workflow/scope/directory-scope.js';
import { readSettings } from '../../../src/workflow/scope/settings.js';
import { yamlOpener } from '../../../src/workflow/scope/yaml-scope.js';

function open(files) {
  const folder = mkdtempSync(join(tmpdir(), 'ray-preflight-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text as string);
  const path = files['one.yaml'] ? join(folder, 'one.yaml') : folder;
  return (files['one.yaml'] ? yamlOpener : directoryOpener)({ location: path, disk: path }, folder)();
}
const prompt = (settings, body = 'Go.') => `---\n${settings}\n---\n${body}`;
const check = async (files) => checkBeforeRun(await open(files), false);
const settingsOf = async (scope, state) => (await readSettings(scope, state, scope.read(state))).settings;

const LOOP = {
  'workflow.yaml': 'id: loop\nstrict: true\ninputs: {issue: {type: integer}}\nlimits: {time: 1h}\non_error: STUCK',
  '1_PLAN.md': prompt('save_as: plan\nwait: {event: ci, timeout: 90, timeout_next: STUCK}', '{{vars.issue}}'),
  '2_APPROVE.md': prompt('ask: {options: [go, 1.0]}\nnext: {go: 3_CODE, 1.0: result}', '{{vars.plan}}'),
  '3_CODE.md': prompt('max_visits: "5"\non_limit: STUCK\nconversation: new', '{{input}} {{vars.sha}}'),
  '4_TEST.sh': '#!/bin/sh\n# ray: on_error: 3_CODE\n# ray: retries: 2\n"$RAYMOND_BIN" emit set sha 1\n',
  '5_REVIEW.md': prompt('output_schema: {type: object}\nswitch: a.b\nnext: {pass: result, default: 3_CODE}'),
  'STUCK.md': prompt('ask: true\nnext: result'),
};

test('a sound workflow has no faults, an edge for each setting, and its ask is found', async () => {
  const scope = await open(LOOP);
  expect(await checkBeforeRun(scope, false)).toEqual({ errors: [], warnings: [] });
  const edges = buildGraph(scope, false).edges;
  expect(
    edges.map(({ from, to, setting, branch }) => `${from[0]} ${branch ?? setting ?? '-'} ${to?.[0] ?? '.'}`),
  ).toEqual(
    '1 timeout_next S,1 - 2,2 1.0 .,2 go 3,3 on_limit S,3 - 4,4 on_error 3,4 - 5,5 pass .,5 default 3,S next .'.split(
      ',',
    ),
  );
  expect((await scanForAsks({ scope, state: '1_PLAN.md' }, {} as never)).reason[0]).toMatch(/2_APPROVE\.md$/);
});

test('convert keeps every setting', async () => {
  const folder = await open(LOOP);
  const single = await open({ 'one.yaml': (await convertWorkflow(folder, 'one.yaml', {} as never)).yaml });
  expect(single.manifest()).toEqual(folder.manifest());
  const sorted = ({ branches, ...rest }) => ({ ...rest, branches: branches?.toSorted() });
  for (const state of folder.states()) {
    expect(sorted(await settingsOf(single, state))).toEqual(sorted(await settingsOf(folder, state)));
  }
});

test.each([
  ['next: ENDD', /A\.md:2: no state named ENDD.*Did you mean END\.md/],
  ['next: END\nallowed_transitions: [{tag: result}]', /:3: allowed_transitions cannot stand beside next/],
  ['next: END\nswitch: a', /:3: switch has nothing/],
  ['on_limit: END', /:2: on_limit is never taken/],
  ['max_visits: 2\non_limit: A', /:3: on_limit names its own/],
  ['on_error: result', /Only next takes result/],
  ['retry_delay: 5s', /retry_delay is never used/],
  ['retries: 1.5', /retries must be a whole number/],
  ['wait: soon', /wait must be a number of seconds/],
  ['wait: {event: ci, timeout_next: END}', /timeout_next is never taken/],
  ['ask: true', /ask has no next/],
  ['ask: true\nnext: END\nmodel: opus', /:4: model cannot stand beside ask/],
  ['ask: {options: ["a,b"]}\nnext: END', /holds a comma/],
  ['ask: {options: [stop]}\nnext: {stpp: END, default: END}', /Did you mean stop/],
  ['ask: {options: [a, b]}\nnext: {a: END}', /has no state for b/],
  ['next: {go: END, GO: END}', /GO is the same as go/],
  ['output_schema: {type: object}', /no way on/],
  ['output_schema: {type: thing}\nnext: END', /:2: output_schema is no valid JSON Schema/],
  ['next: [END', /the YAML cannot be read/],
])('%j is refused', async (settings, message) => {
  const { errors } = await check({ 'A.md': prompt(settings), 'END.md': '<result>x</result>' });
  expect(errors).toEqual([expect.stringMatching(message)]);
});

test.each([
  ['A.sh', '#!/bin/sh\n\n# ray: runs this\n#ray: next:\n#ray:   yes: B\n#ray: timeout: 5\ntrue\n# ray: retries: 1'],
  ['A.mjs', '#!/usr/bin/env node\n// ray: next: {yes: B}\n// ray: timeout: 5'],
  ['A.bat', '@echo off\r\nREM ray: next: {yes: B}\r\n:: ray: timeout: "5"\r\n'],
])('%s has settings in its opening comment', async (state, text) => {
  expect(await settingsOf(await open({ [state]: text }), state)).toEqual({
    ...{ forceImplicit: false, allowedTools: [] },
    ...{ branches: [['yes', 'B']], timeoutS: 5 },
  });
});

test('a single file reports its own lines', async () => {
  const { errors } = await check({
    'one.yaml': 'states:\n  A:\n    sh: |\n      # ray: ask: true\n      true\n    next: B\n',
  });
  expect(errors).toEqual([
    expect.stringMatching(/yaml:4: ask is for a \.md/),
    expect.stringMatching(/yaml:6: no state named B/),
  ]);
});

test('a state with no such setting stops nothing, and a misspelt key is a warning', async () => {
  const found = await check({
    '1_A.md': prompt('next: result\nretrys: 2'),
    'OLD.md': prompt('timeout: soon\nallowed_transitions: [{tag: ask, next: GONE}]'),
    'OLD2.sh': '# ray: note: this: is prose\ntrue',
  });
  expect(found).toEqual({ errors: [], warnings: [expect.stringMatching(/1_A\.md:3: .*Did you mean retries/)] });
});

test('strict refuses what is unknown, and the manifest is checked', async () => {
  const { errors, warnings } = await check({
    'workflow.yaml': 'strict: true\nlimits: {step: 1}\non_error: GONE\ninputs:\n  issue: {type: integer, default: x}',
    '1_A.md': prompt('nxt: 2_B', '{{vars.isue}}'),
    '2_B.sh': 'echo "<goto>1_A</goto>"',
  });
  const expected = [
    /yaml:2: .*mean steps/,
    /yaml:3: no state named GONE/,
    /yaml:5: the default of issue/,
    /md:2: .*mean next/,
    /md:4: .*mean vars\.issue/,
  ];
  expect(errors).toEqual(expected.map((each) => expect.stringMatching(each)));
  expect(warnings).toEqual([expect.stringMatching(/2_B\.sh:1: <goto> does nothing/)]);
});

test('a numbered prompt that shows a tag is still searched under strict', async () => {
  const scope = await open({
    'workflow.yaml': 'strict: true',
    '1_A.md': '<goto>B</goto>',
    'B.md': '<result>x</result>',
  });
  expect(buildGraph(scope, false).edges[0]).toMatchObject({ from: '1_A.md', to: 'B.md' });
});

test('on_limit may not lead round in a circle, where a run would spin without running a state', async () => {
  const limited = (to) => prompt(`max_visits: 1\non_limit: ${to}`);
  const files = { '1_A.md': limited('2_B'), '2_B.md': limited('3_C'), '3_C.md': limited('2_B') };
  expect((await check(files)).errors).toEqual([
    expect.stringMatching(/2_B.md:3: on_limit leads back to its own state through 3_C.md,/),
    expect.stringMatching(/3_C.md:3: on_limit leads back to its own state through 2_B.md,/),
  ]);
  expect((await check({ ...files, '3_C.md': 'End.' })).errors).toEqual([]);
});

import { expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox.js';
import { expectError, expectResult, ran } from '../support/workflows.js';

const INPUTS = `inputs:
  issue: {type: integer, description: the number}
  title: {type: string}
  draft: {type: boolean, default: false}
`;

test('inputs are typed, and every fault is refused before any step', async () => {
  const box = new Sandbox({
    'w/workflow.yaml': INPUTS,
    'w/1_A.sh': 'echo a >> ran.log; cat "$RAYMOND_VARS_FILE"; echo "$VARS"',
  });
  const refused = await box.ray(['w', '--var', 'isue=1', '--var', 'draft=perhaps', '--var', 'title=x']);
  expectError(
    refused,
    /no input named isue. Did you mean issue\?\n.*issue is missing \(the number\).*\n.*draft does not fit: it must be boolean/,
  );
  expect(ran(box)).toEqual([]);
  const env = { VARS: '{"issue": "42", "title": "7"}' };
  expectResult(
    await box.ray(['w', '--vars-env', 'VARS', '--var', 'draft=TRUE'], { env }),
    '{"issue":42,"title":"7","draft":true}',
  );
});

test('a worker starts with a copy of the values, which last through a reset; a large one comes by file only', async () => {
  const box = new Sandbox({
    'w/START.sh': `# ray: save_as: big\nhead -c 300000 /dev/zero | tr '\\0' x
      "$RAYMOND_BIN" emit set who --json '{"name": "main"}'; "$RAYMOND_BIN" emit fork WORKER; "$RAYMOND_BIN" emit join RESET`,
    'w/WORKER.sh': `# ray: next: result\necho "$RAYMOND_VAR_WHO" > worker; "$RAYMOND_BIN" emit set who worker
      chmod u+w "$RAYMOND_VARS_FILE"; echo broken > "$RAYMOND_VARS_FILE"`,
    'w/RESET.sh': 'echo "<reset>END</reset>"',
    'w/END.sh': '# ray: next: result\necho "$RAYMOND_VAR_WHO ${#RAYMOND_VAR_BIG}"',
  });
  expectError(await box.ray(['w', '--workflow-id', 'r']), /END.sh: it reads RAYMOND_VAR_BIG.*RAYMOND_VARS_FILE/);
  box.write({ 'w/END.sh': `# ray: next: result\njq -c '[.who.name, (.big | length)]' "$RAYMOND_VARS_FILE"` });
  expectResult(await box.ray(['--resume', 'r']), '["main",300000]');
  expect(box.read('worker')).toBe('{"name":"main"}\n');
});

test('in a strict workflow no printed tag moves a run, and a variable with no value is an error', async () => {
  const box = new Sandbox({
    'w/workflow.yaml': 'strict: true\nbackend: {name: command, options: {command: [cat]}}\n',
    'w/1_A.sh': 'cat tag.txt',
    'w/2_B.md': '{{comment}}{{input}}',
    'w/3_C.md': '{{input}} {{vars.late}}',
    'w/4_D.sh': '# ray: save_as: late\necho "$RAYMOND_INPUT"',
    'tag.txt': '<result>skipped</result>',
  });
  expectError(await box.ray(['w', '--workflow-id', 'r']), '3_C.md: {{vars.late}} has no value');
  box.write({ 'w/3_C.md': 'Third: {{input}}' });
  expectResult(await box.ray(['--resume', 'r']), 'Third: <result>skipped</result>');
});

test('a setting that names no state is refused with its line before the first step', async () => {
  const box = new Sandbox({ 'w/1_A.sh': 'echo a >> ran.log', 'w/2_B.sh': '#!/bin/bash\n# ray: on_error: 1_AA\ntrue' });
  expectError(await box.ray(['w']), /2_B.sh:2: .*1_AA.*Did you mean 1_A.sh/);
  expect(ran(box)).toEqual([]);
});

test('the faults of a workflow and of one that it enters are refused together', async () => {
  const box = new Sandbox({
    'w/1_A.sh':
      '# ray: on_error: LOST\necho a >> ran.log\necho \'<call-workflow return="2_B">../child</call-workflow>\'',
    'w/2_B.sh': 'true',
    'child/workflow.yaml': 'on_error: GONE',
    'child/1_A.sh': 'true',
  });
  expectError(await box.ray(['w']), /1_A.sh:1: .*LOST.*\n.*workflow.yaml:1: .*GONE/);
  expect(ran(box)).toEqual([]);
});

test('a state that only asks brings no warning about the backend', async () => {
  const box = new Sandbox({ 'w/1_A.md': '---\nask: true\n---\nName?', 'w/2_B.sh': 'true' });
  const { code, stderr } = await box.ray(['w', '--backend', 'codex', '--budget', '1', '--on-ask', 'pause']);
  expect(code).toBe(2);
  expect(stderr).not.toMatch(/reports no cost/);
});

test('max_visits without on_limit fails, and no on_error catches that', async () => {
  const box = new Sandbox({
    'w/START.sh': '# ray: {next: START, max_visits: 2, on_error: CAUGHT}\necho a >> ran.log',
    'w/CAUGHT.sh': 'echo "<result>caught</result>"',
  });
  expectError(await box.ray(['w']), /visit 3, and its max_visits is 2/);
  expect(ran(box)).toEqual(['a', 'a']);
});

test.each(['signal', 'steer', 'pause', 'show', 'try'])(
  'a workflow folder named %s still runs by that name',
  async (name) => {
    const box = new Sandbox({ [`${name}/1_A.sh`]: 'echo "got $RAYMOND_INPUT"' });
    expectResult(await box.ray([name, '--input', 'x']), 'got x');
    expect((await box.ray([name, 'nothing', ...(['signal', 'steer'].includes(name) ? ['x'] : [])])).stderr).toMatch(
      /no run named|nothing/,
    );
  },
);

test('a script is not given one of two values whose names differ only in case', async () => {
  const box = new Sandbox({ 'w/1_A.sh': 'echo "$RAYMOND_VAR_ID"' });
  const exit = await box.ray(['w', '--var', 'id=1', '--var', 'ID=2']);
  expectError(exit, /it reads RAYMOND_VAR_ID.*another letter case.*RAYMOND_VARS_FILE/);
});

test('a manifest that uses a newer key for its own purpose still runs, with a warning', async () => {
  const box = new Sandbox({
    'w/workflow.yaml': 'inputs: [a, b]\nlimits: none\nworkspace: /srv/site\n',
    'w/1_A.sh': 'echo "<result>ran</result>"',
  });
  const exit = await box.ray(['w']);
  expectResult(exit, 'ran');
  expect(exit.stderr.match(/workflow.yaml:\d: \w+ is ignored/g)).toHaveLength(3);
  box.write({ 'w/workflow.yaml': 'workspace: worktre\n' });
  expectError(await box.ray(['w']), /workspace must be worktree/);
});

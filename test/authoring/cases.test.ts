import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { readCase } from '../../src/authoring/cases/case-file.js';
import { useAgentClis } from '../support/agent-clis.js';
import { startModelServer } from '../support/model-server.js';
import { Sandbox } from '../support/sandbox.js';
import { SEED } from '../support/seed.js';
import { check } from './check-cases.js';

const GATE = {
  'w/1_ASK.sh': `echo '<ask next="2_END" options="007,no" timeout="7d" timeout_next="LATE">Ship it?</ask>'`,
  'w/2_END.sh': 'echo "$RAYMOND_INPUT" | tee said.txt',
  'w/LATE.sh': "echo '<result>late</result>'",
};

test('each expectation passes when it is met and fails when it is not', async () => {
  await check(GATE, {
    met: ['answers: [007]\nexpect: {path: [1_ASK.sh, 2_END], asks: [Ship], result: 007, files: {said.txt: 007}}'],
    asking: ['expect: {exit: "2", asks: [{matches: "^Ship.*\\\\?$"}]}'],
    expired: ['answers: [{expire: true}]\nexpect: {path: [1_ASK, LATE], result: late}'],
    refused: ['answers: [{text: maybe, refused: true}, NO]\nexpect: {result: no}'],
    accents: ['replies: {1_ASK: <result>caf\u00e9</result>}\nexpect: {result: cafe\u0301}'],
    started: ['start: LATE\nexpect: {path: [LATE]}'],
    path: [
      'answers: [no]\nexpect:\n  path:\n    - 1_ASK\n    - LATE',
      'path.yaml:5: the path of main diverges at step 2.\n  after:    1_ASK.sh\n  expected: LATE\n  got:      2_END.sh',
    ],
    short: ['answers: [no]\nexpect: {path: [1_ASK]}', 'expected: no further step'],
    long: ['answers: [no]\nexpect: {path: [1_ASK, 2_END, LATE]}', 'got:      no further step'],
    input: [
      'answers: [no]\nexpect: {path: [1_ASK, {state: 2_END, input: yes}]}',
      'the input of 2_END.sh at step 2 differs',
    ],
    result: ['answers: [no]\nexpect: {result: n}', 'the result differs'],
    pattern: ['answers: [no]\nexpect: {result: {matches: ^y}}', 'does not match /^y/'],
    question: ['answers: [no]\nexpect: {asks: [Deploy]}', 'does not contain "Deploy"'],
    count: ['answers: [no]\nexpect: {asks: []}', 'expected 0 asks, but got 1'],
    file: ['answers: [no]\nexpect: {files: {other.txt: no}}', 'left no file other.txt'],
    unanswered: ['expect: {path: [1_ASK]}', 'expected exit 0, but the run is still asking "Ship it?"'],
    surplus: ['answers:\n  - no\n  - no\nexpect: {exit: 0}', 'surplus.yaml:3: no ask was open'],
    wrong: ['answers: [maybe]\nexpect: {exit: 2}', 'refused this answer. The answer must be one of'],
    taken: ['answers: [{text: no, refused: true}]\nexpect: {exit: 0}', 'took this answer'],
    fails: ['replies: {1_ASK: {fail: disk full}}\nexpect: {error: disk full}'],
    error: ['replies: {1_ASK: {fail: disk full}}\nexpect: {error: no network}', 'the error does not contain'],
  });
});

test('a broken case names its file, line and cause, and the others still run', async () => {
  await check(GATE, {
    empty: ['', 'empty.yaml:1: the case expects nothing'],
    blank: ['input: x\nexpect:\n  result:\n', 'blank.yaml:2: the case expects nothing'],
    hollow: ['expect: {result: {contains: []}}', 'needs equals, contains or matches'],
    vacuous: ['expect: {error: ""}', 'would check nothing'],
    misspelt: ['expect:\n  exit: 2\n  reslt: x', 'misspelt.yaml:3: reslt means nothing here'],
    syntax: ['replies:\n  A: <result>a: b</result>', 'syntax.yaml:2: the YAML cannot be read'],
    both: ['expect: {result: x, exit: 1}', 'only if it exits 0'],
    regex: ['expect: {result: {matches: "("}}', 'expect.result.matches is not a regular expression'],
    escape: ['files: {../x: y}\nexpect: {exit: 2}', 'relative paths'],
    clash: ['files: {a: y, a/b: z}\nexpect: {exit: 2}', 'cannot be written'],
    nowhere: ['start: LAET\nexpect: {exit: 1}', 'nowhere.yaml:1: no state named LAET'],
    sound: ['\ufeffexpect:\r\n  exit: 2\r\n'],
  });
});

test('loops take a list of replies, reminders take the next, and a runaway is stopped', async () => {
  const again = '<goto>START</goto>';
  await check(
    { 'w/START.md': `Write ${again} or <result>done</result>` },
    {
      list: [
        `replies: {START: [${again}, no tag, <result>done</result>]}\nexpect: {path: [START, START], result: done}`,
      ],
      three: ['replies: {START: no tag}\nexpect: {error: 3 replies had no usable transition}'],
      reminded: ['replies: {START: [no tag]}\nexpect: {exit: 1}', 'the last was not accepted'],
      few: [`replies: {START: [${again}]}\nexpect: {exit: 1}`, 'START.md needs reply 2'],
      many: ['replies: {START: [<result>a</result>, b]}\nexpect: {exit: 0}', 'took 1 of its 2 replies'],
      unused: ['replies: {START: <result>a</result>, END: b}\nexpect: {exit: 0}', 'no step took the reply for END'],
      typo: ['replies: {STRAT: x}\nexpect: {exit: 1}', 'Did you mean START.md?'],
      runaway: [`max_steps: 20\nreplies: {START: ${again}}\nexpect: {exit: 1}`, 'after 20 steps'],
    },
  );
});

const FORKS = {
  'w/START.sh': `echo '<fork n="1">WORK</fork><fork n="2">WORK</fork><join>END</join>'`,
  // The second worker always asks first.
  'w/WORK.sh': `[ $n = 2 ] || until ls "$RAYMOND_TASK_FOLDER"/../*work2/asked; do sleep 0.01; done >&2
touch "$RAYMOND_TASK_FOLDER/asked"
"$RAYMOND_BIN" emit ask "Part $n?" --next GOT --timeout 1h --timeout_next GOT`,
  'w/GOT.sh': '"$RAYMOND_BIN" emit call-workflow ../child --return BACK --input "$n=${RAYMOND_INPUT-late}"',
  'w/BACK.sh': '"$RAYMOND_BIN" emit result "$RAYMOND_INPUT"',
  'w/END.sh': `"$RAYMOND_BIN" emit result "$(grep -o '[12]=[a-z]*' "$RAYMOND_INPUT_FILE" | xargs)"`,
  'child/START.sh': 'echo "<result>$RAYMOND_INPUT</result>"',
};

test('forks are answered in fork order, and child workflows are named', async () => {
  await check(FORKS, {
    order: ['answers: [a, b]\nexpect: {asks: [Part 1, Part 2], result: 1=a 2=b}'],
    chosen: ['answers: [{agent: main_work2, text: b}, {expire: true}]\nexpect: {result: 1=late 2=b}'],
    together: ['answers: [{expire: true}, {expire: true}]\nexpect: {result: 1=late 2=late}'],
    child: [
      `answers: [a, b]
replies: {child/START: [<result>1=all</result>], child/START@main_work2: <result>2=own</result>}
expect: {result: 1=all 2=own, path: {main_work1: [WORK, GOT, child/START, BACK]}}`,
    ],
    nobody: ['answers: [a, b]\nexpect: {path: {main_work3: [WORK]}}', 'Its agents: main, main_work1, main_work2'],
  });
});

test('fork order holds whatever the workers are named, and for their own forks', async () => {
  const ask = (name: string) => `echo '<ask next="END">${name}?</ask>'`;
  await check(
    {
      'w/START.sh': "echo '<fork>Z9</fork><fork>A1</fork><join>END</join>'",
      'w/Z9.sh': "echo '<fork>INNER</fork><goto>OUTER</goto>'",
      'w/OUTER.sh': ask('outer'),
      'w/INNER.sh': ask('inner'),
      'w/A1.sh': ask('last'),
      'w/END.sh': "echo '<result></result>'",
    },
    { order: ['expect: {exit: 2, asks: [outer, inner, last]}'] },
  );
});

test('any text comes back from a case file as it went in', () => {
  const box = new Sandbox();
  const texts = fc.oneof(fc.string({ unit: 'binary' }), fc.stringMatching(/^[ \n\r\t#:~01.exnul-]{0,8}$/));
  const property = fc.property(texts, (text) => {
    box.write({ 'case.yaml': stringify({ input: text, answers: [text], expect: { result: text } }, { lineWidth: 0 }) });
    expect(readCase(box.path('case.yaml'))).toMatchObject({ input: text, answers: [{ text }] });
  });
  fc.assert(property, { seed: SEED, numRuns: 200 });
});

test('no model is called, by a prompt or by a script, and nothing is left behind', async () => {
  const box = new Sandbox({ '.raymond/config.toml': '[raymond]\ntask_folder_pattern = "kept/{{agent_id}}"' });
  const model = await startModelServer(() => '<result>paid</result>');
  useAgentClis(box, model);
  box.env.TMPDIR = join(box.root, 'tmp');
  mkdirSync(box.env.TMPDIR);
  await check(
    {
      'w/START.md': 'Say <result>hi</result>',
      'w/workflow.yaml': 'working_directory: .\npin: true',
      'w/NESTED.sh': 'touch left; "$RAYMOND_BIN" "$RAYMOND_SCOPE_DIR"',
    },
    {
      prompt: ['expect: {exit: 1}', 'the prompt START.md has no reply'],
      script: ['start: NESTED\nexpect: {error: ray test does not start claude}'],
    },
    box,
  );
  expect(model.requests).toEqual([]);
  expect(readdirSync(box.env.TMPDIR)).toEqual([]);
  expect(readdirSync(box.path('.raymond'))).toEqual(['config.toml']);
  expect([box.exists('kept'), box.exists('left'), box.exists('w/left')]).toEqual([false, false, false]);
  expect((await box.ray(['--list'])).stdout).toBe('');
});

test('an interrupt ends the script and removes the scratch folder', async () => {
  const box = new Sandbox({
    'w/START.sh': 'touch "$MARK"; sleep 600',
    'w/tests/a.yaml': 'expect: {exit: 1}',
    'tmp/.keep': '',
  });
  const { child, exit } = box.startRay(['test', 'w'], { env: { MARK: box.path('mark'), TMPDIR: box.path('tmp') } });
  await expect.poll(() => box.exists('mark')).toBe(true);
  child.kill('SIGINT');
  expect(await exit).toMatchObject({ code: 1, stdout: '' });
  expect(readdirSync(box.path('tmp'))).toEqual(['.keep']);
});

test('it lists the transitions that no case took', async () => {
  const { transitions } = await check(GATE, { only: ['answers: [no]\nexpect: {result: no}'] });
  expect(transitions).toEqual({
    total: 4,
    untaken: [
      { file: 'w/1_ASK.sh', line: 1, state: '1_ASK.sh', transition: 'ask, expired -> LATE.sh' },
      { file: 'w/LATE.sh', line: 1, state: 'LATE.sh', transition: 'result late' },
    ],
  });
});

test('no cases is an error, and a single-file workflow has its own folder', async () => {
  const box = new Sandbox({ 'one.yaml': 'states: {1_A: {sh: echo hi}}' });
  expect(await box.ray(['test', 'one.yaml'])).toMatchObject({ code: 1, stderr: expect.stringContaining('tests/one') });
  box.write({ 'tests/one/greets.yaml': 'expect: {result: hi}' });
  expect(await box.ray(['test', 'one.yaml'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('ok    greets'),
  });
  expect((await box.ray(['test', 'one.yaml', '--case', 'greet'])).stderr).toContain('Did you mean greets?');
});

describe('--from-run', () => {
  const answer = (box: Sandbox, run: string, ask: string, text: string, ...more: string[]) =>
    box.ray(['--resume', run, '--ask-id', ask, '--input', text, ...more]);

  test('replays forks, emitted tags and a child, runs no script again, and notices a change', async () => {
    const box = new Sandbox({ ...FORKS, 'child/START.sh': `echo >> "$LOG"; ${FORKS['child/START.sh']}` });
    box.env.LOG = box.path('log');
    const { json } = await box.ray(['w', '--on-ask=pause', '--ask-grace=600', '--workflow-id=r']);
    for (const { ask_id } of [json.asking, ...json.pending]) await answer(box, 'r', ask_id, 'yes');
    const made = await box.ray(['test', '--from-run', 'r']);
    expect(made.code, made.stdout + made.stderr).toBe(0);
    expect(box.read('w/tests/r.yaml')).toContain('equals: 1=yes 2=yes');
    expect(box.read('log')).toBe('\n\n');
    expect((await box.ray(['test', '--from-run', 'r'])).stderr).toContain('--force');
    box.write({ 'w/workflow.yaml': 'input: {mode: required}' });
    expect((await box.ray(['test', 'w'])).code).toBe(1);
  });

  test("keeps an emitted skill's name, and the input for a script that is let run", async () => {
    const box = new Sandbox({
      '.raymond/skills/near/1_A.sh': 'echo "got $RAYMOND_INPUT"',
      'flows/w/START.sh': `"$RAYMOND_BIN" emit reset-workflow skill:near --input 'a "b"'`,
    });
    await box.ray(['flows/w', '--workflow-id=r']);
    expect((await box.ray(['test', '--from-run', 'r'])).code).toBe(0);
    const made = parse(box.read('flows/w/tests/r.yaml'));
    expect(made.replies.START).toBe(`<reset-workflow input='a "b"'>skill:near</reset-workflow>`);
    box.write({ 'flows/w/tests/r.yaml': stringify({ ...made, replies: { START: made.replies.START } }) });
    expect((await box.ray(['test', 'flows/w'])).code).toBe(0);
  });

  test('replays a reminder, shown and uploaded files, a cd and a failure', async () => {
    const ask = '<ask next="NEXT" display_files="out/a.txt" upload_slots="cv.pdf:application/pdf">Well?</ask>';
    const box = new Sandbox({
      'w/workflow.yaml': 'backend: {name: command, options: {command: [bash, model.sh]}}',
      'model.sh': `cat >/dev/null; cd "$RAYMOND_TASK_FOLDER"; [ -d out ] && echo '${ask}'; mkdir -p out; echo draft | tee out/a.txt`,
      'w/START.md': 'Ask with <ask next="NEXT">a question</ask>',
      'w/NEXT.sh': `mkdir sub; echo '<reset cd="sub">LAST</reset>'`,
      'w/LAST.sh': 'exit 3',
      'cv.pdf': Buffer.from([0xff, 0xfe, 0]),
    });
    const { json } = await box.ray(['w', '--on-ask=pause', '--workflow-id=r']);
    expect((await box.ray(['test', '--from-run', 'r', '--case', 'paused'])).code).toBe(0);
    expect((await answer(box, 'r', json.asking.ask_id, '', '--attach', 'cv.pdf')).code).toBe(1);
    const made = await box.ray(['test', '--from-run', 'r', '--case', 'failed', '--json']);
    expect(made.json.cases).toMatchObject([{ failures: [], path: { main: ['START.md', 'NEXT.sh', 'LAST.sh'] } }]);
    expect(box.read('w/tests/paused.yaml')).toContain('exit: 2');
    expect(box.read('w/tests/failed.yaml')).toContain('fail: the script exited with code 3.');
  });
});

test("a case reaches the project's and the repository's skills", async () => {
  const files = {
    '.raymond/skills/near/1_A.sh': 'echo near',
    '.claude/skills/group/far/1_A.sh': 'echo "$RAYMOND_INPUT far"',
    'AGENTS.md': '## Skill: told\nBe brief.',
    'w/1_A.sh': `echo '<function-workflow return="2_B">skill:near</function-workflow>'`,
    'w/2_B.sh': '"$RAYMOND_BIN" emit function-workflow skill:far --return 3_C --input "$RAYMOND_INPUT"',
    'w/3_C.md': '<reset-workflow>skill:told</reset-workflow>',
  };
  const replies = '{3_C: <reset-workflow>skill:told</reset-workflow>, "skill:told/1_PROMPT": ok}';
  const path = '[1_A, near/1_A, 2_B, far/1_A, {state: 3_C, input: near far}, "skill:told/1_PROMPT"]';
  await check(files, { all: [`replies: ${replies}\nexpect: {path: ${path}, result: ok}`] });
});

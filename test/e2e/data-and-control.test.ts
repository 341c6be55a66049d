import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SEEDED, tagSoup } from '../language/texts.js';
import { useAgentClis } from '../support/agent-clis.js';
import { inOrder, startModelServer } from '../support/model-server.js';
import { Sandbox } from '../support/sandbox.js';
import { answer, expectError, expectResult, logged, pause, ran } from '../support/workflows.js';

const run = (files, args: string[] = [], options = {}) => new Sandbox(files).ray(['w', ...args], options);
/** A model that repeats its prompt. */
const REPEATER = { 'w/workflow.yaml': 'backend: {name: command, options: {command: [cat]}}' };
const ENDS = { 'w/SHIP.sh': 'echo "<result>shipped</result>"', 'w/FIX.sh': 'echo "<result>fixed</result>"' };
const GATE = '"$RAYMOND_BIN" emit result "gate [$RAYMOND_INPUT]"';

describe('with Claude Code', () => {
  const MENTION = 'I would write `<goto>SHIP</goto>` if the tests passed, but they fail.';
  async function setUp(files, ...replies) {
    const box = new Sandbox(files);
    const model = await startModelServer(inOrder(...replies));
    useAgentClis(box, model);
    return { box, model };
  }

  test.each([
    [[MENTION, '<goto>FIX</goto>'], 'fixed'],
    [['```\n<goto>SHIP</goto>\n```', 'Yes, `<goto>SHIP</goto>` it is.'], 'shipped'],
    [[`${MENTION}\n<goto>FIX</goto>`], 'fixed'],
  ])('the replies %j end as %s', async (replies, result) => {
    const { box, model } = await setUp({ 'w/START.md': 'Decide.', ...ENDS }, ...replies);
    expectResult(await box.ray(['w']), result);
    const questions = model.requests.slice(1).map(({ prompt }) => prompt);
    expect(questions).toEqual(replies.slice(1).map(() => expect.stringContaining('only mentions `<goto>SHIP</goto>`')));
  });

  test('a tag counts when the turn goes on after it, also in a case made from the run', async () => {
    const early = { text: '<goto>SHIP</goto>', tool: 'Read', input: { file_path: 'w/START.md' } };
    const { box, model } = await setUp({ 'w/START.md': 'Decide.', ...ENDS }, early, 'Done.');
    expectResult(await box.ray(['w', '--workflow-id', 'r']), 'shipped');
    expect(model.requests).toHaveLength(2);
    for (const args of [['--from-run', 'r'], []]) {
      const exit = await box.ray(['test', 'w', ...args]);
      expect(exit.code, exit.stdout + exit.stderr).toBe(0);
    }
  });

  test('a tag that a later message withdraws is asked about', async () => {
    const early = { text: 'If they pass: <goto>SHIP</goto>', tool: 'Read', input: { file_path: 'w/START.md' } };
    const replies = [early, 'They failed, so <goto>FIX</goto>.', '<goto>FIX</goto>'];
    const { box, model } = await setUp({ 'w/START.md': 'Decide.', ...ENDS }, ...replies);
    expectResult(await box.ray(['w']), 'fixed');
    expect(model.requests).toHaveLength(3);
  });

  test('fenced XML from a numbered prompt is the next input, whole', async () => {
    const reply = 'It holds:\n```xml\n<result>ok</result>\n```';
    const { box } = await setUp({ 'w/1_READ.md': 'Read it.', 'w/2_GATE.sh': GATE }, reply);
    expectResult(await box.ray(['w']), `gate [${reply}]`);
  });
});

describe('a prompt', () => {
  test("has its result trimmed, and a script's stays as it is", async () => {
    const exit = await run({
      ...REPEATER,
      'w/START.sh': 'echo \'<call return="BACK">ASK</call>\'',
      'w/ASK.md': '<result>\nYES\n</result>',
      'w/BACK.sh': 'echo "<result> [$RAYMOND_INPUT] </result>"',
    });
    expectResult(exit, ' [YES] ');
  });

  test('may write forks and a goto when its policy lists only the fork', async () => {
    const files = (next) => ({
      ...REPEATER,
      ...ENDS,
      'w/START.md': `---\nallowed_transitions: [{tag: fork, target: FIX, next: ${next}}]\n---\n<fork>FIX</fork>\n<goto>SHIP</goto>`,
    });
    expectResult(await run(files('SHIP')), 'shipped');
    expect((await run(files('FIX'))).stdout).not.toContain('shipped');
  });

  test('that confirmed a missing target is not run again once that is added', async () => {
    const box = new Sandbox({
      'w/workflow.yaml': 'backend: {name: command, options: {command: [bash, model]}}',
      'w/START.md': 'Decide.',
      model: logged('turn', 'So <goto>SHIP</goto> it is.'),
    });
    expectError(await box.ray(['w', '--workflow-id', 'r']), 'no state named SHIP');
    box.write(ENDS);
    expectResult(await box.ray(['--resume', 'r']), 'shipped');
    expect(ran(box)).toEqual(['turn', 'turn']);
  });
});

describe('numbered order', () => {
  test('is the same whatever the input and the answer', async () => {
    const states = {
      '1_ECHO.sh': 'echo "got $RAYMOND_INPUT"',
      '2_REPEAT.md': '{{input}}',
      '3_ASK.sh': 'echo "<ask>Well?</ask>"',
      '4_CAT.sh': 'cat "$RAYMOND_INPUT_FILE"',
      '5_REPEAT.md': 'You said:\n{{input}}',
      '6_TWICE.sh': 'printf "%s and %s" "$RAYMOND_INPUT" "$RAYMOND_INPUT" | sed "s/^/- /"',
      '7_JSON.mjs': 'console.log(JSON.stringify(process.env.RAYMOND_INPUT))',
      '8_GATE.sh': '. ./helper',
    };
    const box = new Sandbox({
      ...REPEATER,
      helper: 'echo "<reset>END</reset>"',
      'w/END.sh': 'echo "<result>passed</result>"',
    });
    for (const [state, text] of Object.entries(states)) box.write({ [`w/${state}`]: text });
    const tags = fc.constantFrom('<result>ok</result>', '<goto>8_GATE</goto>', '<fork next="8_GATE">8_GATE</fork>');
    const texts = fc.array(fc.oneof(tags, tagSoup, fc.string()), { minLength: 1 }).map((parts) => parts.join('\n'));
    await fc.assert(
      fc.asyncProperty(texts, texts, async (input, reply) => {
        const shown = await pause(box, ['--input-file', '-'], { stdin: input });
        expectResult(await answer(box, shown, reply), 'passed');
        const { stdout } = await box.ray(['history', shown.run_id, '--json']);
        expect([...stdout.matchAll(/"state": ?"([^"]+)"/g)].map(([, state]) => state)).toEqual([
          ...Object.keys(states),
          'END.sh',
        ]);
      }),
      { ...SEEDED, numRuns: 5, endOnFailure: true, examples: [['<goto>8_GATE</goto>', '<result>ok</result>']] },
    );
  });

  test('gives way to a tag that a script prints from elsewhere, with a warning', async () => {
    const exit = await run({ 'w/1_A.sh': 'cat file', 'w/2_GATE.sh': GATE, file: '<result>early</result>' });
    expectResult(exit, 'early');
    expect(exit.stderr).toMatch(/1_A\.sh: it printed <result>early<\/result>.*ray emit/);
  });

  test("keeps a helper's tag when the input speaks of such a tag", async () => {
    const files = { 'w/1_A.sh': '. ./lib', 'w/2_GATE.sh': GATE, lib: 'echo "<result>rejected</result>"' };
    expectResult(await run(files, ['--input', 'see the <result> tag']), 'rejected');
  });

  test('warns when a script with other tags passes on one from its input', async () => {
    const files = { ...ENDS, 'w/1_A.sh': 'echo "got ${RAYMOND_INPUT:-<result>empty</result>}"' };
    const exit = await run(files, ['--input', '<goto>SHIP</goto>']);
    expectResult(exit, 'shipped');
    expect(exit.stderr).toMatch(/1_A\.sh: it printed <goto>SHIP<\/goto>, which came in its input.*ray emit/);
  });

  test('stops at an executable or Go source, and not at data', async () => {
    const data = { 'w/2_notes.txt': '', 'w/2_schema.json': '', 'w/2_OLD.go.off': '', 'w/2_GATE': '' };
    const box = new Sandbox({ ...data, 'w/1_A.sh': '', 'w/4_SHIP.sh': 'echo shipped', 'w/3_GATE.go': '' });
    expectError(await box.ray(['w']), '3_GATE.go would run next');
    chmodSync(join(box.project, 'w/2_GATE'), 0o755);
    expectError(await box.ray(['w']), '2_GATE would run next');
  });

  test('holds for a script whose comments name a tag', async () => {
    const box = new Sandbox({ 'w/1_A.sh': '# no <result> here\necho a # nor a <goto>', 'w/2_GATE.sh': GATE });
    expectResult(await box.ray(['w']), 'gate [a]');
    expect((await box.ray(['lint', 'w'])).stdout).not.toContain('unreachable');
  });

  test('stops at a program in another language, until a state starts it', async () => {
    const box = new Sandbox({ 'w/1_A.sh': logged('a', ''), 'w/2_GATE.py': '', 'w/3_SHIP.sh': 'echo shipped' });
    expectError(await box.ray(['w', '--workflow-id', 'r']), /2_GATE\.py would run next.*Add 2_GATE\.sh/);
    expectError(await box.ray(['--resume', 'r']), '2_GATE.py');
    box.write({ 'w/3_SHIP.sh': 'test -e "$RAYMOND_SCOPE_DIR/2_GATE.py" && echo checked' });
    expectResult(await box.ray(['--resume', 'r']), 'checked');
    expect(ran(box)).toEqual(['a']);
  });
});

test('an attribute that does nothing gives a warning and a lint finding', async () => {
  const box = new Sandbox({ 'w/START.sh': 'echo \'<goto issue="42" cd="nowhere">FIX</goto>\'', ...ENDS });
  const exit = await box.ray(['w']);
  expectResult(exit, 'fixed');
  for (const text of [exit.stderr, (await box.ray(['lint', 'w'])).stdout]) {
    expect(text.match(/\w+(?= does nothing on <goto>)/g)?.sort()).toEqual(['cd', 'issue']);
  }
});

test('a large input reaches a script that falls back on the file, and a helper is not left without it in silence', async () => {
  const files = {
    'w/1_A.sh': 'printf %s "${RAYMOND_INPUT:-$(cat "$RAYMOND_INPUT_FILE")}"',
    'w/2_B.sh': '. ./helper\nwc -c < "$RAYMOND_INPUT_FILE"',
    helper: ': "$RAYMOND_INPUT"',
  };
  const exit = await run(files, ['--input-file', '-'], { stdin: 'x'.repeat(300_000) });
  expectResult(exit, '300000');
  expect(exit.stderr).toContain('2_B.sh: RAYMOND_INPUT is not set');
});

test("a print on a script's stderr is shown", async () => {
  expect((await run({ 'w/1_A.sh': 'echo "<print>halfway</print>" >&2' })).stderr).toContain('[main] halfway');
});

test('a reserved name is refused as such', async () => {
  const box = new Sandbox({
    'w/START.sh': 'echo "<goto>RUN</goto>"',
    'w/RUN.sh': '',
    'w.yaml': 'states: {START: {sh: "true"}, README: {prompt: Write it.}}',
  });
  expectError(await box.ray(['w']), 'RUN.sh is never a state');
  expectError(await box.ray(['w.yaml']), 'README.md is never a state');
});

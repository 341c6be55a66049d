import { expect, test } from 'vitest';
import { answer, expectError, expectResult, pause, ran } from '../support/workflows.js';
import { onBothEngines, uniqueId } from './engines.js';

const md = (settings, body = '') => `---\n${settings}\n---\n${body}`;

onBothEngines((engine) => {
  test('next, switch and save_as carry an output as data, whatever tags it holds', async () => {
    const box = engine.sandbox({
      'w/START.sh': `# ray: {next: JUDGE, save_as: note}\necho '<goto>SHIP</goto>'`,
      'w/JUDGE.sh': `# ray: output_schema: {type: object, required: [review]}
# ray: switch: review.verdict
# ray: save_as: judged
# ray: next: {pass: SHIP, fail: REPORT}
echo '{"review": {"verdict": " FAIL "}}'`,
      'w/SHIP.sh': 'echo "<result>shipped</result>"',
      'w/REPORT.sh': '# ray: next: result\necho "$RAYMOND_VAR_NOTE $(cat "$RAYMOND_VARS_FILE")"',
    });
    const all = { note: '<goto>SHIP</goto>', judged: { review: { verdict: ' FAIL ' } } };
    expectResult(await box.ray(['w']), `<goto>SHIP</goto> ${JSON.stringify(all)}`);
  });

  test('a print in an output that is only data stays in it, and only one on stderr is shown', async () => {
    const box = engine.sandbox({
      'w/1_A.sh': `# ray: next: 2_B\necho "$RAYMOND_INPUT"; echo '<print>halfway</print>' >&2`,
      'w/2_B.sh': `# ray: {next: 3_C, save_as: kept}\necho "$RAYMOND_INPUT"; "$RAYMOND_BIN" emit goto 3_C`,
      'w/3_C.sh': '# ray: next: result\necho "$RAYMOND_VAR_KEPT"',
    });
    const exit = await box.ray(['w', '--input', 'a <print>secret</print> c']);
    expectResult(exit, 'a <print>secret</print> c');
    expect(exit.stderr).toContain('[main] halfway');
    expect(exit.stderr).not.toContain('[main] secret');
  });

  test('a step is retried under one id, then on_error gets the cause; max_visits ends the loop', async () => {
    const box = engine.sandbox({
      'w/1_CODE.sh': '# ray: {max_visits: 2, on_limit: STUCK}\necho "code $RAYMOND_VISIT" >> ran.log',
      'w/2_TEST.sh': `# ray: {retries: 1, retry_delay: 10ms, on_error: 1_CODE}
echo "test \${RAYMOND_STEP_ID##*.}" >> ran.log; echo to-stdout; echo to-stderr >&2; exit 7`,
      'w/STUCK.sh': '# ray: next: result\necho "$RAYMOND_INPUT"',
    });
    const exit = await box.ray(['w']);
    expect(exit.stdout).toMatch(/2_TEST.sh: .*code 7.*stderr:\nto-stderr\n.*stdout:\nto-stdout\n$/s);
    expect(ran(box)).toEqual(['code 1', 'test 2', 'test 2', 'code 2', 'test 4', 'test 4']);
  });

  test('on_error catches an ask that expires with no timeout_next: in its state, then in the caller', async () => {
    const box = engine.sandbox({
      'w/START.md': md('ask: {timeout: 1ms}\nnext: result\non_error: CALL', 'Go?'),
      'w/CALL.sh': `# ray: on_error: CAUGHT\necho "$RAYMOND_INPUT" >> ran.log; echo '<call return="START">ASK</call>'`,
      'w/ASK.md': md('ask: {timeout: 1ms}\nnext: result', 'Go?'),
      'w/CAUGHT.sh': '# ray: next: result\necho "$RAYMOND_INPUT"',
    });
    const id = uniqueId();
    await box.ray(['w', '--workflow-id', id, '--on-ask=pause']);
    const cause = 'no answer came within 1ms, and the ask has no timeout_next.';
    const resume = async () => (await box.ray(['--resume', id, '--on-ask=pause'])).stdout;
    await expect.poll(resume).toBe(`ASK.md: ${cause}\n`);
    expect(ran(box)).toEqual([`START.md: ${cause}`]);
  });

  test("a caller's on_error catches what its callee did not, and a child has only the values that its inputs name", async () => {
    const box = engine.sandbox({
      'w/workflow.yaml': 'inputs:\n  issue: {type: integer}\n  other: {type: string, default: kept}\n',
      'w/START.sh': `# ray: on_error: CAUGHT\necho '<call-workflow return="NEVER">child</call-workflow>'`,
      'w/NEVER.sh': 'echo "<result>never</result>"',
      'w/CAUGHT.sh': '# ray: next: result\necho "$(cat child) $(cat "$RAYMOND_VARS_FILE") ${RAYMOND_INPUT##*: }"',
      'w/child/workflow.yaml': 'inputs:\n  issue: {type: integer}\n  depth: {default: 3}\n',
      'w/child/1_SET.sh': 'cat "$RAYMOND_VARS_FILE" > child; "$RAYMOND_BIN" emit set issue changed',
      'w/child/2_FAIL.sh': '[ "$RAYMOND_VAR_ISSUE" = changed ] && exit 4',
    });
    expectResult(
      await box.ray(['w', '--var', 'issue=42']),
      '{"issue":42,"depth":3} {"issue":42,"other":"kept"} the script exited with code 4.',
    );
  });

  test('an ask state calls no model, and its answer chooses a branch and brings a comment', async () => {
    const box = engine.sandbox({
      'w/1_PLAN.sh': '# ray: save_as: plan\necho "the plan"',
      'w/2_APPROVE.md': md(
        'ask: true\nsave_as: choice\nnext: {go: 3_DO, revise: 2_APPROVE, drop: result}',
        'Round {{visit}}: {{vars.plan}}',
      ),
      'w/3_DO.sh': 'echo "$RAYMOND_VAR_CHOICE by $RAYMOND_ANSWERED_BY: $RAYMOND_COMMENT"',
    });
    const first = await pause(box, ['--max-tokens', '1']);
    expect(first.asking).toMatchObject({ prompt: 'Round 1: the plan', options: ['go', 'revise', 'drop'] });
    const second = (await answer(box, first, 'Revise')).json;
    expect(second.asking.prompt).toBe('Round 2: the plan');
    const exit = await answer(box, second, 'GO', ['--comment', '<result>mind the gap</result>']);
    expect(exit.stdout).toMatch(/^go by \w+: <result>mind the gap<\/result>\n$/);
  });

  test('limits on steps and time stop the run like a budget, are never caught, and a higher one goes on', async () => {
    const id = uniqueId();
    const box = engine.sandbox({
      'w/workflow.yaml': 'limits: {steps: 1}\non_error: CAUGHT\n',
      'w/1_A.sh': 'echo a >> ran.log',
      'w/2_B.sh': 'until [ -e go ]; do echo .; sleep 0.05; done >&2; echo done',
      'w/CAUGHT.sh': 'echo "<result>caught</result>"',
    });
    expectError(await box.ray(['w', '--workflow-id', id]), /2_B.sh: not started.*1 steps.*\n.*--max-steps/);
    expectError(
      await box.ray(['--resume', id, '--max-steps', '5', '--max-time', '2']),
      /worked for its 2 s.*\n.*--max-time/,
    );
    box.write({ go: '' });
    expectResult(await box.ray(['--resume', id, '--max-time', '0']), 'done');
    expect(ran(box)).toEqual(['a']);
  });
});

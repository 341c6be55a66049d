import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { Sandbox } from '../support/sandbox.js';
import { check } from './check-cases.js';

const SHIP = {
  'w/workflow.yaml': `strict: true
inputs: {issue: {type: integer}, opts: {type: object, properties: {n: {type: integer}}, default: {}}}
backend: {name: command, options: {command: [bash, model.sh]}}`,
  'w/1_ASK.md':
    '---\nask: {options: [go, drop]}\nsave_as: said\nnext: {go: 2_TEST, drop: result}\n---\nDo {{vars.issue}}?',
  'w/2_TEST.sh': `# ray: {retries: 1, retry_delay: 1h, on_error: FIX, save_as: note}
echo "$RAYMOND_COMMENT"; "$RAYMOND_BIN" emit set built yes`,
  'w/3_REVIEW.md': `---
wait: {event: ci, timeout: 2d, timeout_next: LATE}
output_schema: {type: object, properties: {ok: {type: boolean}}, required: [ok]}
switch: ok
save_as: review
next: {"true": result, default: FIX}
---
Review {{input}} {{vars.built}}`,
  'w/FIX.md': '---\nwait: 3d\nmax_visits: 1\non_limit: LATE\nnext: 2_TEST\n---\nMend {{input}}',
  'w/LATE.sh': '"$RAYMOND_BIN" emit result late',
};
const GO = 'vars: {issue: 42}\nanswers: [go]\n';
const transitionsOf = ({ transitions }) => transitions.untaken.map(({ state, transition }) => `${state} ${transition}`);

test('cases give values, comments, events, JSON and failures, and take no time over waits', async () => {
  const report = await check(SHIP, {
    shipped: [
      `vars: {issue: 42, opts: {n: 1}}
answers: [{text: go, comment: gently}]
events: [{event: ci, input: green}]
replies: {3_REVIEW: [{json: {ok: "true"}}, {json: {ok: true}}]}
expect:
  asks: [Do 42?]
  path: [1_ASK, 2_TEST, {state: 3_REVIEW, input: green}]
  vars: {issue: 42, opts.n: 1, said: go, note: gently, built: yes, review.ok: true}`,
    ],
    dropped: ['vars: {issue: 1}\ninput: x\nanswers: [drop]\nexpect: {path: [{state: 1_ASK, input: x}], result: drop}'],
    caught: [
      `${GO}replies: {2_TEST: [{fail: a}, {fail: b}, {fail: c}, {fail: d}], FIX: done}
expect: {path: [1_ASK, 2_TEST, {state: FIX, input: "2_TEST.sh: b"}, 2_TEST, FIX, LATE], result: late}`,
    ],
    late: [
      `${GO}events: [{event: ci, expire: true}]
replies: {2_TEST: {text: <result>data</result>, set: {list: [1]}}, LATE: {emit: <result>emitted</result>}}
expect: {result: emitted, vars: {list: "[1]", note: <result>data</result>}}`,
    ],
    unset: [
      `${GO}events: [ci]\nreplies: {2_TEST: ok, 3_REVIEW: {json: {ok: true}}}\nexpect: {error: "{{vars.built}} has no value"}`,
    ],
    typed: ['vars: {issue: many}\nexpect: {error: the input issue does not fit}'],
    waiting: [`${GO}expect: {exit: 0}`, '3_REVIEW.md waits for the event ci. Add it under events.'],
    misnamed: [`${GO}events: [cd]\nexpect: {exit: 0}`, 'misnamed.yaml:3: no state waited for the event cd.'],
    other: ['vars: {issue: 1}\nanswers: [drop]\nexpect: {vars: {said: go}}', 'the value said differs'],
    absent: ['vars: {issue: 1}\nanswers: [drop]\nexpect: {vars: {note: a}}', 'no value note'],
    untagged: ['replies: {LATE: {emit: late}}\nexpect: {exit: 0}', 'must hold a tag'],
    prompt: ['vars: {issue: 1}\nstart: FIX\nreplies: {FIX: {set: {a: b}}}\nexpect: {exit: 1}', 'only a script can'],
  });
  expect([report.transitions.total, transitionsOf(report)]).toEqual([10, ['3_REVIEW.md next, default -> FIX.md']]);
});

test("a wait does not pass another agent's deadline before its answer, and each on_error is a transition", async () => {
  const files = {
    'w/workflow.yaml': 'on_error: LAST',
    'w/START.sh': `echo '<fork>ASK</fork><goto>SLOW</goto>'`,
    'w/ASK.md': '---\nask: {timeout: 1h}\nnext: result\n---\nWell?',
    'w/SLOW.sh': `# ray: {wait: 2h, on_error: LAST}\necho '<call return="LAST">INNER</call>'`,
    'w/INNER.sh': 'exit 1',
    'w/LAST.sh': `echo '<result>over</result>'`,
  };
  const report = await check(files, { all: ['answers: [yes]\nexpect: {path: [START, SLOW, INNER, LAST]}'] });
  expect(transitionsOf(report)).toEqual([' on_error -> LAST.sh']);
});

test('--from-run writes values, comments, events, failed tries and what was emitted', async () => {
  const box = new Sandbox({
    ...SHIP,
    'model.sh': `cat >/dev/null; echo '{"ok": false}'`,
    'w/2_TEST.sh': `# ray: {retries: 1, retry_delay: 10ms, on_error: FIX}
echo >> tries; [ $(wc -l < tries) = 4 ] || { echo red; exit 1; }; "$RAYMOND_BIN" emit set built yes`,
    'w/FIX.md': SHIP['w/FIX.md'].replace('3d', '10ms'),
  });
  await box.ray(['w', '--var', 'issue=42', '--on-ask=pause', '--workflow-id=run-1']);
  await box.ray(['signal', 'run-1', 'ci', '--input', 'green']);
  expect((await box.ray(['--resume', 'run-1', '--input', 'go', '--comment', 'gently'])).stdout).toBe('late\n');
  const made = await box.ray(['test', '--from-run', 'run-1']);
  expect(made.code, made.stdout + made.stderr).toBe(0);
  const fail = { fail: expect.stringContaining('exited with code 1') };
  expect(parse(box.read('w/tests/run-1.yaml'))).toMatchObject({
    vars: { issue: 42 },
    answers: [{ text: 'go', comment: 'gently' }],
    events: [{ event: 'ci', input: 'green' }],
    replies: { '2_TEST': [fail, fail, fail, { set: { built: 'yes' } }], LATE: { emit: '<result>late</result>' } },
    expect: { vars: { review: { equals: '{"ok":false}' } } },
  });
});

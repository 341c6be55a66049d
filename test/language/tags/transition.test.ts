import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parsePromptState } from '../../../src/language/states/prompt-state.js';
import { forkVariables } from '../../../src/language/tags/check-tag.js';
import { readScriptOutput } from '../../../src/language/tags/meant-tags.js';
import { writeReminder } from '../../../src/language/tags/reminder.js';
import { chooseFromReading, chooseFromTags } from '../../../src/language/tags/transition.js';
import { SEEDED, tagSoup } from '../texts.js';

const chooseTransition = (output, policy) => chooseFromReading(readScriptOutput(output, {}), policy);
const allow = (...entries) => parsePromptState(`---\nallowed_transitions: [${entries}]\n---\n`).settings.allowed;
const choose = (output, ...entries) => chooseTransition(output, { allowed: allow(...entries), forceImplicit: false });
const move = (output, ...entries) => choose(output, ...entries).transition?.move;
const tag = (name, body, attributes = {}) => ({ name, attributes, body });
const bad = (cause) => ({ kind: 'bad', problem: expect.stringContaining(cause) });

test('one tag is the move, and a print is none', () => {
  expect(choose('<print>p</print><call return="R" input="i">A</call>')).toEqual({
    kind: 'chosen',
    implicit: false,
    transition: { forks: [], move: tag('call', 'A', { return: 'R', input: 'i' }) },
  });
  expect(choose('<print>p</print>')).toEqual({ kind: 'none' });
});

test('an identical repeat counts once', () => {
  expect(move(`<call return="R" input="i">A</call> <call input='i' return='R'> A </call>`)?.body).toBe('A');
});

test.each([
  ['<goto>A</goto><goto>B</goto>', 'both <goto>A</goto> and <goto>B</goto>'],
  ['<goto>A</goto><goto input="x">A</goto>', 'exactly one'],
  ['<goto>A', 'must hold one name'],
  ['<goto></goto>', 'names no state'],
  ['<reset-workflow> </reset-workflow>', 'names no workflow'],
  ['<goto>../A</goto>', 'the path ../A'],
  ['<call return="x\\R">A</call>', 'the path'],
  ['<fork next="x/N">A</fork>', 'the path'],
  ...['call', 'function', 'call-workflow', 'function-workflow'].map((n) => [`<${n}>A</${n}>`, 'has no return']),
  ...['goto', 'call', 'function', 'call-workflow', 'ask', 'join', 'result'].flatMap((n) => [
    ...(n === 'goto' ? [] : [[`<${n} return="R" cd="x">A</${n}>`, 'takes no cd']]),
    [`<${n} return="R" task="new">A</${n}>`, 'takes no task'],
  ]),
  ['<reset task="old">A</reset>', '"new" or "inherit"'],
  ['<ask timeout="soon">Q</ask>', 'no duration'],
  ['<fork>W</fork>', 'has no next'],
  ['<fork next="N">W</fork><fork>W</fork>', 'has no next'],
  ['<fork next="N">W</fork><fork next="M">W</fork>', 'both N and M'],
  ['<fork next="N">W</fork><goto>M</goto>', 'both M and N'],
  ['<fork next="N">W</fork><result>x</result>', 'beside a fork'],
  ['<fork>W</fork><goto>N</goto><join>N</join>', 'exactly one'],
  ...['PATH', 'BASH_ENV', 'LD_PRELOAD', 'NODE_OPTIONS', 'RAYMOND_INPUT', 'DYLD_X', 'PYTHONPATH', 'https_proxy'].map(
    (name) => [`<fork next="N" ${name}="x">W</fork>`, `may not set ${name}`],
  ),
])('refuses %s', (output, cause) => {
  expect(choose(output)).toEqual(bad(cause));
});

test.each([
  '<reset cd="x" task="new">A</reset>',
  '<reset-workflow cd="x" task="new">../a.zip</reset-workflow>',
  '<function-workflow return="R" cd="x">../a/B</function-workflow>',
  '<fork-workflow next="N" cd="x" task="inherit">../a</fork-workflow>',
  '<fork next="N" path="a.txt" env="prod">W</fork>',
  '<ask>No next</ask>',
  '<join>A</join>',
  '<result></result>',
])('accepts %s', (output) => {
  expect(choose(output).kind).toBe('chosen');
});

describe('forks', () => {
  test('identical forks are each a worker, and their next is a goto', () => {
    const fork = tag('fork', 'W', { next: 'N' });
    expect(choose('<fork next="N">W</fork>'.repeat(2)).transition).toEqual({
      forks: [fork, fork],
      move: tag('goto', 'N'),
    });
    expect(move('<fork next="N">W</fork><fork-workflow next="N.md">x</fork-workflow>')).toEqual(tag('goto', 'N.md'));
  });

  test.each(['goto', 'join'])('may go with one %s', (name) => {
    const { transition } = choose(`<fork>V</fork><${name}>N</${name}><fork>W</fork>`);
    expect(transition).toEqual({ forks: [tag('fork', 'V'), tag('fork', 'W')], move: tag(name, 'N') });
  });

  test('their other attributes are variables', () => {
    const own = { next: 'N', input: 'i', cd: 'x', task: 'inherit' };
    expect(forkVariables(tag('fork', 'W', { ...own, item: '1' }))).toEqual({ item: '1' });
    expect(forkVariables(tag('fork', 'W', { task: 'write the docs' }))).toEqual({ task: 'write the docs' });
  });
});

describe('allowed transitions', () => {
  const ask = '{tag: ask, next: N.md, timeout: 48h, timeout_next: LATE}';

  test.each([
    ['<goto>FIX.md</goto>', '{tag: goto, target: FIX}', tag('goto', 'FIX.md')],
    ['<goto>FIX</goto>', '{tag: goto, target: FIX.sh}', tag('goto', 'FIX.sh')],
    ['<goto>ANY</goto>', '{tag: goto}', tag('goto', 'ANY')],
    ['<result> done\n</result>', '{tag: result, payload: done}', tag('result', ' done\n')],
    ['<call>A</call>', '{tag: call, target: A, return: R}', tag('call', 'A', { return: 'R' })],
    ['<ask next="N">Q</ask>', ask, tag('ask', 'Q', { next: 'N.md', timeout: '48h', timeout_next: 'LATE' })],
    ['<ask timeout="1h">Q</ask>', ask, tag('ask', 'Q', { next: 'N.md', timeout: '1h', timeout_next: 'LATE' })],
    ['<reset-workflow>..\\a\\</reset-workflow>', '{tag: reset-workflow, target: ../a}', tag('reset-workflow', '../a')],
  ])('%s matches %s', (output, entry, expected) => {
    expect(move(output, entry, '{tag: join, target: OTHER}')).toEqual(expected);
  });

  test.each([
    ['<reset>FIX</reset>', '{tag: goto, target: FIX}'],
    ['<goto>FIX.sh</goto>', '{tag: goto, target: FIX.md}'],
    ['<result>Done</result>', '{tag: result, payload: done}'],
    ['<call return="S">A</call>', '{tag: call, target: A, return: R}'],
    ['<ask next="M">Q</ask>', ask],
    ['<ask timeout_next="N">Q</ask>', ask],
    ['<fork next="N">W</fork><fork next="N">X</fork>', '{tag: fork, target: W}'],
    ['<fork>W</fork><goto>N</goto>', '{tag: fork, target: W, next: M}'],
    ['<fork>W</fork><goto>N</goto>', '{tag: fork, target: W}, {tag: goto, target: M}'],
  ])('%s does not match %s', (output, entry) => {
    expect(choose(output, entry)).toEqual(bad('not one of'));
  });

  test('a state that was left out is never guessed', () => {
    const asks = ['{tag: ask, next: PAY}', '{tag: ask, next: STOP}'];
    expect(choose('<ask>Q</ask>', ...asks)).toEqual(bad('fits several'));
    expect(move('<ask next="STOP">Q</ask>', ...asks)?.attributes).toEqual({ next: 'STOP' });
    const forks = ['{tag: fork, target: W, next: A}', '{tag: fork, target: W, next: B}', '{tag: goto}'];
    expect(move('<fork>W</fork><goto>B</goto>', ...forks)).toEqual(tag('goto', 'B'));
  });
});

describe('implicit transitions', () => {
  test.each([
    ['{tag: goto, target: A, input: x}', tag('goto', 'A', { input: 'x' })],
    ['{tag: result, payload: ""}', tag('result', '')],
    ['{tag: function, target: A, return: R}', tag('function', 'A', { return: 'R' })],
    ['{tag: fork, target: W, next: N}', tag('goto', 'N')],
  ])('%s is taken by an output with no tag', (entry, expected) => {
    expect(choose('I used no <goto> here.', entry)).toMatchObject({ implicit: true, transition: { move: expected } });
  });

  test.each([
    '{tag: goto}',
    '{tag: result}',
    '{tag: ask, next: N}',
    '{tag: call, target: A}',
    '{tag: fork, target: W}',
    '{tag: goto, target: A}, {tag: goto, target: B}',
  ])('%s is not', (entries) => {
    expect(choose('no tag', entries)).toEqual({ kind: 'none' });
  });

  test('a wrong tag is overruled only by force_implicit', () => {
    const allowed = allow('{tag: goto, target: A}');
    for (const output of ['<goto>B</goto>', '<goto>B']) {
      expect(chooseTransition(output, { allowed, forceImplicit: false }).kind).toBe('bad');
      expect(chooseTransition(output, { allowed, forceImplicit: true }).transition?.move).toEqual(tag('goto', 'A'));
    }
  });
});

test('tags handed over by a script get the same checks, and their text is not searched', () => {
  const policy = { forceImplicit: false };
  const result = tag('result', '</result><goto>A</goto>');
  expect(chooseFromTags([result], policy).transition?.move).toEqual(result);
  expect(chooseFromTags([tag('goto', ' A\n')], policy).transition?.move).toEqual(tag('goto', 'A'));
  expect(chooseFromTags([tag('fork', 'W', { next: 'N', 'PATH=/x:': '' })], policy)).toEqual(bad('may not set'));
});

test('whatever the output, only an allowed move is chosen', () => {
  const allowed = allow('{tag: goto, target: B}', '{tag: result, payload: A}');
  fc.assert(
    fc.property(tagSoup, (output) => {
      const chosen = chooseTransition(output, { allowed, forceImplicit: false }).transition?.move;
      expect([undefined, 'result:A']).toContain(chosen && `${chosen.name}:${chosen.body.trim()}`);
    }),
    SEEDED,
  );
});

test('a reminder gives the problem, and choices that are accepted as written', () => {
  const entries = ['{tag: call, target: A, return: R}', '{tag: ask, next: N, timeout: 1h}', '{tag: result}'];
  const reminder = writeReminder('it has no tag.', allow(...entries));
  expect(reminder).toContain('it has no tag.');
  const choices = reminder.split('\n').slice(-3);
  expect(choices.map((choice) => move(choice, ...entries)?.name)).toEqual(['call', 'ask', 'result']);
  expect(writeReminder('it has no tag.', undefined)).toContain('<goto>STATE</goto>');
});

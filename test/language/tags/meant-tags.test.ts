import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withoutComments } from '../../../src/language/states/comments.js';
import { labelOf, readScriptOutput, readTurn } from '../../../src/language/tags/meant-tags.js';
import { SEEDED, tagSoup } from '../texts.js';

const A = '<goto>A</goto>';
const B = '<goto>B</goto>';
const meant = (messages, circumstances = {}) => readTurn([messages].flat(), circumstances).meant.map(labelOf);

test.each([
  `I would write \`${A}\` if they passed.`,
  `I would write ${A} if they passed.`,
  `I will not write ${A}.`,
  `\`${A}\``,
  `\`\`\`xml\n${A}\n\`\`\``,
  `\`\`\`\r\n${A}\r\n\`\`\`\r\n`,
  `\`\`\`\`\n\`\`\`\n${A}\n\`\`\`\n\`\`\`\``,
  `- ~~~\n  ${A}`,
  `It said:\n> ${A}`,
  `<thinking>\n${A}\n</thinking>`,
  `<think>\n${A}`,
  `Perhaps\n${A}\n</think>\nNo.`,
  `If they passed I would write:\n\n    ${A}\n\nbut they fail.`,
  `Like so:\r\n\r\n\tfirst\r\n\t${A}`,
  `- > ${A}`,
  `1. - > ${A}`,
  `<Thinking>\n${A}\n</Thinking>`,
  `hmm ${A}\nno.</think>\nThey fail.`,
  `I would write \`x ${A}\ny\` but no`,
])('%j is a mention, which puts an earlier tag in doubt', (text) => {
  expect(readTurn([text], {})).toMatchObject({ meant: [], mentioned: [{ body: 'A' }], malformed: [] });
  expect(readTurn([B, text, 'Done.'], {})).toMatchObject({ meant: [], mentioned: [{ body: 'A' }, { body: 'B' }] });
  expect(meant([A, text])).toEqual([A]);
  expect(meant([text, B])).toEqual([B]);
});

test.each([
  [`Done. ${A}\r\n`, [A]],
  [`  ${A} is next.`, [A]],
  [`**${A}**`, [A]],
  [`Not \`${B}\`, so:\n${A}`, [A]],
  [`\`\`\`\n<result>\n\`\`\`\n${A}`, [A]],
  [`<think>${B}</think>${A}`, [A]],
  [`So ${A}<print>p</print>`, [A]],
  [`Now <fork>W</fork> ${A}`, ['<fork>W</fork>', A]],
  ['<result>\n```\n> x\n</result>', ['<result>``` > x</result>']],
  ['<goto input="a\n```\n> b">A</goto>', [A]],
  ['I end with <result> or `<result>…`.\n<result>ok</result>', ['<result>ok</result>']],
  ['A stray ` here\n<result>use `x`</result>', ['<result>use `x`</result>']],
  [`So:\n\n    code\n\n${A}`, [A]],
  [[A, B, 'Done.'], [B]],
  [['<result>cut off', A], [A]],
])('%j means %j', (text, tags) => {
  expect(meant(text)).toEqual(tags);
});

test.each([
  [`I do mean ${A}, yes.`, [A]],
  [`Rather ${B} than that.`, []],
  [`\`\`\`xml\n${B}\n\`\`\``, [B]],
  [`Yes:\n\n    ${A}`, [A]],
  [`Not ${A}, but\n${B}`, [B]],
  [`<think>I wrote ${A} by mistake</think>Neither.`, []],
])('asked about a mention, %j means %j', (text, tags) => {
  expect(meant(text, { asked: [A] })).toEqual(tags);
});

test('no echo of an input holds a tag that counts', () => {
  const echoes = [
    (text) => text,
    (text) => `got ${text} and ${text}`,
    (text) => JSON.stringify({ text }),
    (text) => text.replace(/^/gm, 'line: '),
    (text) => text.replace(/\s+/g, ' '),
    (text) => text.slice(0, text.length / 2),
    (text) => text.toLowerCase(),
    (text) => text.replace(/^/gm, '> '),
  ];
  fc.assert(
    fc.property(tagSoup, fc.constantFrom(...echoes), (data, echo) => {
      const nothing = { meant: [], mentioned: [], malformed: [] };
      expect(readScriptOutput(echo(data), { data: ['', data, data] })).toEqual(nothing);
      expect(readTurn([echo(data)], { data: [data] })).toEqual(nothing);
    }),
    SEEDED,
  );
});

test('an input whose lines are reordered chooses no move', () => {
  fc.assert(
    fc.property(tagSoup, (data) => {
      expect(readScriptOutput(data.split('\n').reverse().join('\n'), { data: [data] }).meant).toEqual([]);
    }),
    SEEDED,
  );
});

test("no input cancels a helper's or a model's own tag", () => {
  const inputs = fc.array(fc.oneof(tagSoup, fc.constantFrom(' not rejected ', '<result>rejected twice</result>')));
  const tags = fc.constantFrom('<result>rejected</result>', '<result>\nrejected\n</result>', '<goto>rejected</goto>');
  fc.assert(
    fc.property(inputs, tags, (parts, tag) => {
      const data = parts.join('');
      const [script, turn] = [readScriptOutput(tag, { data: [data] }), readTurn([tag], { data: [data] })];
      expect([...script.meant.map(labelOf), ...script.malformed].join()).toContain('>rejected<');
      expect([...turn.meant, ...turn.mentioned].map(labelOf).join()).toContain('>rejected<');
    }),
    SEEDED,
  );
});

test.each(['see the <result> tag', '<result>ok</result> was rejected'])('a tag counts beside the input %j', (data) => {
  expect(readScriptOutput('<result>rejected</result>', { data: [data] }).meant).toMatchObject([{ body: 'rejected' }]);
});

test('a tag that resembles the input fails a script, and a model is asked', () => {
  const [data, tag] = ['<result>ok</result>', '<result>not ok</result>'];
  expect(readScriptOutput(tag, { data: [data] }).malformed).toEqual([expect.stringContaining('ray emit')]);
  expect(readTurn([tag], { data: [data] })).toMatchObject({ meant: [], mentioned: [{ body: 'not ok' }] });
  expect(meant(tag, { data: [data], asked: [tag] })).toEqual([tag]);
});

test('a tag from elsewhere counts beside one from the input', () => {
  expect(readScriptOutput(`${A} ${B}`, { data: [A] }).meant.map(labelOf)).toEqual([B]);
});

test.each([
  ['1.sh', '# a\necho "b # c" ${#d} # e\'s\nf', '\necho "b # c" ${#d} \nf'],
  ['1.mjs', '/* a\n b */ c("//d"); // e', '\n c("//d"); '],
  ['1.bat', 'REM a\nb', '\nb'],
  ['1.md', '# a', '# a'],
])('the comments of %s are left out', (state, source, code) => {
  expect(withoutComments(state, source)).toBe(code);
});

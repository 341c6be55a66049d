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
])('%j is a mention, which a bare tag beats', (text) => {
  expect(readTurn([text], {})).toMatchObject({ meant: [], mentioned: [{ body: 'A' }], malformed: [] });
  expect(meant([B, text])).toEqual([B]);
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
  [[A, B, 'Done.'], [B]],
  [['<result>cut off', A], [A]],
])('%j means %j', (text, tags) => {
  expect(meant(text)).toEqual(tags);
});

test.each([
  [`I do mean ${A}, yes.`, [A]],
  [`Rather ${B} than that.`, []],
  [`\`\`\`xml\n${B}\n\`\`\``, [B]],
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
    (text) => text.split('\n').reverse().join('\n'),
  ];
  fc.assert(
    fc.property(tagSoup, fc.constantFrom(...echoes), (data, echo) => {
      const nothing = { meant: [], mentioned: [], malformed: [] };
      expect(readScriptOutput(echo(data), { data })).toEqual(nothing);
      expect(readTurn([echo(data)], { data })).toEqual(nothing);
    }),
    SEEDED,
  );
});

test('a tag from elsewhere counts beside one from the input', () => {
  expect(readScriptOutput(`${A} ${B}`, { data: A }).meant.map(labelOf)).toEqual([B]);
});

test.each([
  ['1.sh', '# a\necho "b # c" ${#d} # e\'s\nf', '\necho "b # c" ${#d} \nf'],
  ['1.mjs', '/* a\n b */ c("//d"); // e', '\n c("//d"); '],
  ['1.bat', 'REM a\nb', '\nb'],
  ['1.md', '# a', '# a'],
])('the comments of %s are left out', (state, source, code) => {
  expect(withoutComments(state, source)).toBe(code);
});

import { describe, expect, test } from 'vitest';
import * as z from 'zod/mini';
import { decodeSource } from '../../../src/base/decode.js';
import { frontmatterSchema, parsePromptState } from '../../../src/language/states/prompt-state.js';
import { splitFrontmatter } from '../../../src/language/yaml/frontmatter.js';

const parse = (...lines) => parsePromptState(`---\n${lines.join('\n')}\n---\nBody`);

describe('frontmatter', () => {
  test.each([
    ['---\na: 1\n---\n\nBody\n---\n', { a: 1 }, '\nBody\n---\n', 4],
    ['\ufeff---\r\na: 1\r\n---\r\nBody', { a: 1 }, 'Body', 4],
    ['--- \na: 1\n---\t\nBody', { a: 1 }, 'Body', 4],
    ['---\na: 1\n---', { a: 1 }, '', 4],
    ['---\n---\nBody', {}, 'Body', 3],
    ['---\n# nothing\n---\nBody', {}, 'Body', 4],
    ['Body\n---\na: 1\n---\n', {}, 'Body\n---\na: 1\n---\n', 1],
    ['---\nA rule, then prose.', {}, '---\nA rule, then prose.', 1],
    ['', {}, '', 1],
  ])('splits %j', (text, data, body, bodyLine) => {
    const split = splitFrontmatter(decodeSource(new TextEncoder().encode(text)));
    expect(split).toMatchObject({ body, bodyLine, problems: [] });
    expect(split.data).toEqual(data);
  });

  test.each(['js', 'javascript', ' JS'])('---%s is text and never runs', (language) => {
    const source = `---${language}\n{ a: (globalThis.evaluated = true) }\n---\nBody`;
    expect(splitFrontmatter(source).body).toBe(source);
    expect(globalThis.evaluated).toBeUndefined();
  });

  test('two reads of one text share nothing', () => {
    splitFrontmatter('---\na: [1]\n---\n').data.a.push(2);
    expect(splitFrontmatter('---\na: [1]\n---\n').data).toEqual({ a: [1] });
  });

  test.each([
    ['---\nmodel: opus\nBody', 'never closed', 1],
    ['---\n- a\n---\n', 'key: value', 2],
    ['---\na: 1\nb: [\n---\n', 'cannot be read', 3],
    ['---\na: 1\n--- Body', 'stand alone', 3],
    [`---${'\n'.repeat(1_000_000)}a: 1\n---\n`, 'blank lines', 1],
  ])('reports fault %#', (source, cause, line) => {
    expect(splitFrontmatter(source).problems).toMatchObject([{ message: expect.stringContaining(cause), line }]);
  });
});

test('a prompt without frontmatter has the defaults', () => {
  expect(parsePromptState('Body')).toEqual({
    settings: { forceImplicit: false, allowedTools: [] },
    body: 'Body',
    lineOf: expect.any(Function),
    bodyLine: 1,
    problems: [],
  });
});

test.each([
  ['model: " Opus "', { model: 'opus' }],
  ['model: Qwen/Qwen3', { model: 'Qwen/Qwen3' }],
  ['model:', {}],
  ['effort: HIGH', { effort: 'high' }],
  ['timeout: "1.5"', { timeoutS: 1.5 }],
  ['timeout: 0', { timeoutS: 0 }],
  ['force_implicit: "False"', {}],
  ['backend: Codex', { backend: { name: 'codex', options: {} } }],
  ['backend: { name: pi, options: { thinking: low } }', { backend: { name: 'pi', options: { thinking: 'low' } } }],
  ['allowed_tools: Read, Bash(a,b)', { allowedTools: ['Read', 'Bash(a,b)'] }],
  ['skills: [a, b]', { skills: ['a', 'b'] }],
  ['skills: Auto', { skills: 'auto' }],
  ['agent: reviewer.yaml', { agent: 'reviewer.yaml' }],
  ['allowed_transitions: []', {}],
])('reads %s', (line, expected) => {
  const { settings, problems } = parse(line);
  expect(problems).toEqual([]);
  expect(settings).toEqual({ forceImplicit: false, allowedTools: [], ...expected });
});

test('entries keep their values as written, and their lines', () => {
  const { settings, problems } = parse(
    'allowed_transitions:',
    '  - { tag: RESULT, payload: 1.0 }',
    '  - { tag: ask, options: [yes, no], upload_bucket: true }',
    '  - { tag: fork, target: 007, next: N, item: x }',
  );
  expect(problems).toEqual([]);
  expect(settings.allowed).toEqual([
    { tag: 'result', payload: '1.0', attributes: {}, line: 3 },
    { tag: 'ask', attributes: { options: 'yes,no', upload_bucket: 'true' }, line: 4 },
    { tag: 'fork', target: '007', attributes: { next: 'N', item: 'x' }, line: 5 },
  ]);
});

test('every problem is reported in one pass, with its line and check', () => {
  const { problems, settings } = parse(
    'modle: opus',
    'timeout: -1',
    'effort: [low]',
    'force_implicit: perhaps',
    'allowed_transitions:',
    '  - goto',
    '  - { target: A }',
    '  - { tag: gotoo }',
    '  - { tag: goto, taget: A }',
    'agent: a.yaml',
  );
  expect(problems.map(({ line, severity, check, message }) => `${line} ${severity} ${check}: ${message}`)).toEqual([
    '2 warning unknown-field: the key modle means nothing here and is ignored. Did you mean model?',
    '3 error frontmatter-parse-error: timeout must be a number, 0 or more.',
    '4 error invalid-effort: effort must be text.',
    '5 error force-implicit-invalid: force_implicit must be true or false.',
    '7 error frontmatter-parse-error: allowed_transitions entry 1 must be a mapping, such as { tag: goto, target: FIX }.',
    '8 error frontmatter-parse-error: allowed_transitions entry 2 tag must name a tag, such as goto.',
    '9 error frontmatter-parse-error: allowed_transitions entry 3 tag "gotoo" is no transition. Did you mean goto?',
    '10 warning unknown-field: the key taget means nothing here and is ignored. Did you mean target?',
  ]);
  expect(settings.agent).toBe('a.yaml');
});

test('force_implicit needs one complete entry', () => {
  const checks = (entries) =>
    parse('force_implicit: "TRUE"', `allowed_transitions: [${entries}]`).problems.map((p) => p.check);
  expect(checks('{tag: goto, target: A}')).toEqual([]);
  for (const entries of ['', '{tag: result}', '{tag: ask, next: A}', '{tag: goto, target: A}, {tag: result}']) {
    expect(checks(entries)).toEqual(['force-implicit-invalid']);
  }
});

test('the schema can be published, with every key optional', () => {
  const schema = z.toJSONSchema(frontmatterSchema, { io: 'input' });
  expect(schema.required).toBeUndefined();
  expect(schema.properties.timeout.anyOf).toMatchObject([{ type: 'number' }, { type: 'string' }]);
  expect(Object.keys(schema.properties)).toContain('allowed_transitions');
});

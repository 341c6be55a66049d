import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadSkill, parseSkill } from '../../../src/skills/format/load.js';
import { compareVersions, toSkillName } from '../../../src/skills/format/names.js';
import { SEED } from '../../support/seed.js';
import { SkillBox, skillText } from '../support.js';

const parse = (keys: string) => parseSkill(skillText(keys), { name: 'my_notes', file: 'my_notes/SKILL.md' });

test('a skill with no frontmatter has the defaults', () => {
  expect(parseSkill('Just text.\n', { name: 'my_notes' })).toMatchObject({
    name: 'my_notes',
    label: 'My Notes',
    version: '0.0.0',
    kind: 'playbook',
    body: 'Just text.',
    routine: undefined,
    broken: undefined,
  });
});

test('a skill as people publish it loads, and its unknown keys are kept', () => {
  const skill = parse(`name: pdf
description: >
  Reads files.
  Use when: asked.
license: MIT
allowed-tools: Bash(git:*) Read
context: fork
metadata:
  {"author": "x", "openclaw": {"requires": {"bins": ["qpdf"], "anyBins": ["a", "b"]}}}`);
  expect(skill).toMatchObject({
    name: 'pdf',
    description: 'Reads files. Use when: asked.',
    frontmatter: { license: 'MIT', 'allowed-tools': 'Bash(git:*) Read', metadata: { author: 'x' } },
    requiresPrograms: ['qpdf', 'a|b'],
    routine: undefined,
    warnings: [],
  });
});

test.each([
  ['version: 1.10', { version: '1.10' }],
  ['version: 1.10 # newest', { version: '1.10' }],
  ['metadata:\n  version: 1.10', { version: '1.10' }],
  ['version: 2\nmetadata:\n  version: "1.0"', { version: '2' }],
  ['metadata: {clawdbot: {requires: {bins: [jq]}}}', { requiresPrograms: [] }],
  ['metadata: {"a": 1, "a": 2}', { frontmatter: { metadata: { a: 2 } }, broken: undefined }],
  ['image: docker://tools', { kind: 'service' }],
  ['name: a--b', { name: 'a--b', warnings: [expect.stringContaining('two hyphens')] }],
  ['image: assets/cover.PNG', { kind: 'playbook' }],
  ['image: https://example.invalid/cover', { kind: 'playbook' }],
  ['image: registry.invalid:5000/tools/svg:1.2', { kind: 'service' }],
  ['image: tools\ncommand: /serve', { service: { command: '/serve' } }],
  ['context: place', { routine: { context: ['place'] } }],
  ['name: 007', { name: '007' }],
  ['name: a', { name: 'a' }],
  ['name: données', { name: 'données' }],
  ['name: PDF Tools', { name: 'pdf-tools', warnings: [expect.stringContaining('goes by pdf-tools')] }],
  ['tags: a, b ,c', { tags: ['a', 'b', 'c'] }],
  ['tags: [2024, 1.10]', { tags: ['2024', '1.10'] }],
  ['name: ab\ndescription:\u00a0Pasted', { description: 'Pasted' }],
  ['description:', { description: '' }],
  ['dangerous: "Yes"', { dangerous: true }],
  [
    'command: [node, server.js]\nPOOL_SIZE: 2',
    { kind: 'service', service: { command: ['node', 'server.js'], poolSize: 2 } },
  ],
  ['cooldown: 90', { routine: { cooldownMs: 90 * 60_000, window: 'any', cronOnly: false } }],
  ['cooldown: 2d\nrequiresData: false', { routine: { cooldownMs: 48 * 3_600_000, requiresData: false } }],
  ['cron: */5 * * * *', { routine: { cron: '*/5 * * * *', cooldownMs: 6 * 3_600_000 } }],
  ['cron: nonsense', { routine: { cron: 'nonsense' } }],
  ['context: date, clock', { routine: { context: ['date', 'clock'] } }],
])('%j is read', (keys, expected) => {
  expect(parse(keys)).toMatchObject({ ...expected, broken: undefined });
});

test.each([
  ['Use when: x', 'Use when: x'],
  ['Pay $& "now": or\n  later: maybe', 'Pay $& "now": or later: maybe'],
  ['Ends in:', 'Ends in:'],
  ['`gh` helper', '`gh` helper'],
])('the unquoted description %j loads with a warning', (written, description) => {
  expect(parse(`name: ab\ndescription: ${written}\nversion: 2`)).toMatchObject({
    description,
    version: '2',
    warnings: [expect.stringMatching(/^my_notes\/SKILL.md:3: description/)],
    broken: undefined,
  });
});

test.each([
  ['name: ab\ntags: {a: b}', 'SKILL.md:3: tags must be a list'],
  ['tags: [a, ""]', 'SKILL.md:2: tags has an empty name'],
  ['description: [a]', 'description must be text'],
  ['dangerous: maybe', 'dangerous must be true or false'],
  ['cooldown: soon', 'cooldown must be a time'],
  ['url: ftp://x', 'url must be an address'],
  ['name: ../../outside', "cannot be a skill's name"],
  ['name: ".."', "cannot be a skill's name"],
  ['tags: [a', 'the YAML cannot be read'],
])('%j is broken, with the reason', (keys, reason) => {
  expect(parse(keys).broken).toContain(reason);
});

test('a skill with broken YAML keeps its name', () => {
  expect(parse('name: other\ntags: [a')).toMatchObject({ name: 'other', broken: expect.stringContaining('YAML') });
});

test('the folder tells the kind', () => {
  const box = new SkillBox({
    'flat/1_START.md': 'Go',
    'nested/SKILL.md': skillText('cron: "0 9 * * *"'),
    'nested/states/START.sh': 'true',
    'fetcher/SKILL.md': 'Text',
    'fetcher/tool.mjs': 'process.exit(9)',
  });
  expect(loadSkill(box.path('flat'))).toMatchObject({ kind: 'workflow', routine: undefined });
  expect(loadSkill(box.path('nested'))).toMatchObject({ kind: 'workflow', routine: { cron: '0 9 * * *' } });
  expect(loadSkill(box.path('fetcher'))).toMatchObject({
    kind: 'playbook',
    routine: { tool: box.path('fetcher/tool.mjs') },
  });
});

test("a description past the format's limit loads, with a warning", () => {
  const warnings = (length: number) => parse(`description: ${'😀'.repeat(length)}`).warnings;
  expect([warnings(1024), warnings(1025)]).toEqual([[], [expect.stringContaining('over 1024 characters')]]);
});

test('numbered files are states, also where SKILL.md names them', () => {
  const box = new SkillBox({
    'SKILL.md': skillText('name: ab', 'It begins with 01_draft.md.'),
    '01_draft.md': 'Draft.',
  });
  expect(loadSkill(box.project).kind).toBe('workflow');
});

test('a byte-order mark and CRLF change nothing, frontmatter never runs, and a huge file is refused', () => {
  const box = new SkillBox({
    'a.md': '\ufeff---\r\nname: saved\r\nversion: 1.10\r\n---',
    'b.md': '---js\n{ name: (() => "ran")() }\n---\nText',
    'c.md': 'x'.repeat((1 << 20) + 1),
  });
  expect(loadSkill(box.path('a.md'))).toMatchObject({ name: 'saved', version: '1.10', body: '' });
  expect(loadSkill(box.path('b.md'))).toMatchObject({ name: 'b', frontmatter: {} });
  expect(loadSkill(box.path('c.md')).broken).toContain('larger than the limit');
});

test.each([
  ['1.10', '1.9', 1],
  ['1', '1.0.0', 0],
  ['v2', '1.9', 1],
  ['1.0.0-beta.2', '1.0.1', -1],
  ['latest', '0.0.1', -1],
])('version %s against %s is %i', (a, b, order) => {
  expect(compareVersions(a, b)).toBe(order);
});

test('a name is never a path or a flag, and stays the same when read again', () => {
  const text = fc.string({ unit: fc.constantFrom(...'aZé_-./\\ :\0İ') });
  fc.assert(
    fc.property(text, (written) => {
      const name = toSkillName(written) ?? 'none';
      expect(name).toMatch(/^[^-./\\:\0 ][^./\\:\0 ]*$/);
      expect(toSkillName(name)).toBe(name);
    }),
    { seed: SEED, numRuns: 1000 },
  );
});

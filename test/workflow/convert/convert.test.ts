import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePromptState } from '../../../src/language/states/prompt-state.js';
import { convertWorkflow } from '../../../src/workflow/convert/convert.js';
import { SEED } from '../../support/seed.js';
import { DONE, project } from '../support.js';

/** All that a run reads from a scope. */
function meaningOf(scope) {
  const states = scope.states().map((state) => {
    if (!state.endsWith('.md')) return [state, scope.read(state)];
    const { settings, body } = parsePromptState(scope.read(state));
    return [state, body, { ...settings, allowed: settings.allowed?.map((entry) => ({ ...entry, line: 0 })) }];
  });
  return { states, manifest: scope.manifest() };
}

async function convert({ box, resolver }, source = 'w', destination = 'w.yaml') {
  const { scope } = await resolver.locate(source, box.project);
  return { scope, ...(await convertWorkflow(scope, box.path(destination), resolver)) };
}

const PACKAGE = {
  'workflow.yaml': `name: Review\ndescription: "Use when: x"\ninput: { mode: required, label: File }\ndefault_budget: 0
requires_human_input: false\nenvironment: { CODE: 007, KEY: "\${KEY}" }\nbackend: { name: pi, options: { tools: [read] } }\npin: true\nskills: auto`,
  'states/1_START.md': `\ufeff---\r\nmodel: opus\r\neffort: low\r\ntimeout: 0\r\nallowed_tools: Read\r\nbackend: claude\r\nskills: [a]
force_implicit: true\r\nallowed_transitions: [{ tag: fork, target: 007, next: "true", size: 1.0 }]\r\n---\r\n  Indented\r\n\r\n`,
  'states/007.sh': 'cat <<E\n\tx \nE',
  'states/007.bat': '@echo off\r\n',
  'states/true.md': '---\n---\n---\nmodel: text\n---\n',
  'states/__proto__.mjs': '',
};

test('a zipped package means the same as one file, under any name', async () => {
  const setup = project();
  await setup.zip('w.zip', PACKAGE);
  const { scope, yaml, warnings } = await convert(setup, 'w.zip', 'other.yaml');
  setup.box.write({ 'other.yaml': yaml });
  expect(meaningOf((await setup.resolve('other.yaml')).scope)).toEqual(meaningOf(scope));
  expect(scope.states()).toHaveLength(5);
  expect(warnings).toEqual([]);
});

test('any text survives', async () => {
  const setup = project();
  const text = fc.string({ unit: fc.constantFrom(...' \t\n\n#:|"\\a-é\u001b\u0085\u2028', '...', '\n---\n') });
  let count = 0;
  await fc.assert(
    fc.asyncProperty(text, text, async (script, prompt) => {
      const name = `w${count++}`;
      setup.box.write({ [`${name}/1_A.sh`]: script, [`${name}/2_B.md`]: `---\n---\n${prompt}` });
      const { scope, yaml } = await convert(setup, name);
      setup.box.write({ [`${name}.yaml`]: yaml });
      expect(meaningOf((await setup.resolve(`${name}.yaml`)).scope)).toEqual(meaningOf(scope));
    }),
    { seed: SEED, numRuns: 60 },
  );
});

test.each([
  [{ 'w/A.md': '', 'w/A.sh': '' }, 'A.sh: one file cannot hold both'],
  [{ 'w/A.md.sh': '' }, 'A.md.sh: a name cannot have two extensions'],
  [{ 'w/A.md': '---\ntimeout: soon\n---\n' }, 'A.md:2: timeout must be'],
  [{ 'w/A.md': 'x'.repeat(600_000), 'w/B.md': 'x'.repeat(600_000) }, 'limit of 1 MiB'],
  [{ 'w/<<.md': '' }, 'YAML would change'],
  [{ 'w/notes.txt': '' }, 'has no states'],
])('refuses case %#', async (files, cause) => {
  await expect(convert(project(files))).rejects.toThrow(cause);
});

const enter = (specifier) => `<reset-workflow>${specifier}</reset-workflow>`;

test.each([
  [{ 'w/START.md': DONE, 'w/SKILL.md': '', 'w/tests/a.yaml': '' }, 'no states: SKILL.md, tests/.'],
  [{ 'w/START.md': '<ask schema="s.json">Q</ask>' }, 'START.md:1: the ask needs s.json'],
  [{ 'w/START.md': '---\nagent: a.yaml\n---\n' }, 'needs a.yaml'],
  [{ 'w/START.md': '---\nsh: date\n---\n' }, 'START.md:2: the key sh'],
  [{ 'w/START.sh': '. "$(dirname "$0")/lib"' }, 'START.sh: the script looks for files beside itself'],
  [{ 'w/START.sh': 'cat "$RAYMOND_SCOPE_DIR/x"' }, 'START.sh: RAYMOND_SCOPE_DIR'],
  [{ 'w/START.sh': Uint8Array.of(0xe9) }, 'not UTF-8'],
  [{ 'w/START.md': DONE, 'w/workflow.yaml': 'working_directory: src' }, 'working_directory'],
  [{ 'w/states/START.md': enter('../../c'), 'c/START.md': DONE }, '../../c does not lead to'],
  [{ 'w/START.md': enter('./B'), 'w/B.md': DONE }, './B is not carried'],
])('warns in case %#', async (files, warning) => {
  expect((await convert(project(files))).warnings).toEqual([expect.stringContaining(warning)]);
});

test('a sibling workflow is still found from beside the folder', async () => {
  const setup = project({ 'w/START.md': enter('../c'), 'c/START.md': DONE, 'w/A.sh': "awk '{print $0}'" });
  expect((await convert(setup)).warnings).toEqual([]);
});

test('ray convert prints the file, and replaces one only with --force', async () => {
  const { box } = project({ 'w/2_A.sh': 'date\n', 'w/10_B.md': 'Sum up.\n', 'w.yaml': 'mine' });
  const yaml = 'id: w\nstates:\n  2_A:\n    sh: |\n      date\n  10_B:\n    prompt: |\n      Sum up.\n';
  expect(await box.ray(['convert', 'w'])).toMatchObject({ code: 0, stdout: yaml, stderr: '' });

  const args = ['convert', 'w', '--output', 'w.yaml'];
  expect(await box.ray(args)).toMatchObject({ code: 1, stderr: expect.stringContaining('--force') });
  expect(box.read('w.yaml')).toBe('mine');
  expect(await box.ray([...args, '--force'])).toMatchObject({ code: 0, stdout: '' });
  expect(box.read('w.yaml')).toBe(yaml);

  expect((await box.ray(['convert', 'w', '--output', 'w', '--force'])).code).toBe(1);
  expect(readdirSync(box.project).sort()).toEqual(['w', 'w.yaml']);
});

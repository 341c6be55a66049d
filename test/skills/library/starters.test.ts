import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadSkill, parseSkill } from '../../../src/skills/format/load.js';
import { NEW_SKILL_NAME } from '../../../src/skills/format/names.js';
import { STARTERS_FOLDER } from '../../../src/skills/library/starters.js';
import { program } from '../../support/programs.js';
import { SkillBox } from '../support.js';

const bodyOf = (name: string) => loadSkill(join(STARTERS_FOLDER, name)).body;

/** The lines of a starter's `sh` blocks, and the commands in the last column of its tables. */
function commandsOf(name: string) {
  const matches = bodyOf(name).matchAll(/```sh\n([^`]*)\n```|`([^`\n]*)` +\|$/gm);
  return [...matches].flatMap(([, block, cell]) => (block ?? cell).split('\n'));
}

test.each(readdirSync(STARTERS_FOLDER))('%s loads cleanly and fits in a step', (name) => {
  const skill = loadSkill(join(STARTERS_FOLDER, name));
  expect(skill).toMatchObject({ name, warnings: [], broken: undefined });
  expect(name).toMatch(NEW_SKILL_NAME);
  expect(skill.description).not.toBe('');
  expect(Buffer.byteLength(skill.body)).toBeLessThan(8192);
});

test('the built CLI ships them, and lists one whose program is missing as unavailable', async () => {
  const box = new SkillBox();
  const { json } = await box.ray(['skill', 'list', '--json'], { env: { PATH: box.project } });
  expect(json.map(({ name }) => name)).toEqual(readdirSync(STARTERS_FOLDER));
  expect(json).toContainEqual(
    expect.objectContaining({ status: 'unavailable', reason: 'Not on the PATH: magick or convert.' }),
  );
});

test('the sample in create-skill loads', () => {
  const sample = /```markdown\n([^`]*)```/.exec(bodyOf('create-skill'))?.[1] ?? '';
  expect(parseSkill(sample, { name: 'x' })).toMatchObject({ name: 'release-notes', warnings: [], broken: undefined });
});

const PREPARE = {
  'git-review': [
    'git',
    `git init -qb main; git config user.name a; git config user.email a@example.invalid; mkdir src
     printf 'total\\nsum\\n' > src/total.js; git add .; git commit -qm One; git switch -qc work
     echo more >> src/total.js; git commit -qam Two`,
  ],
  pandoc: ['pandoc', `printf '# One\\n\\n## Two\\n\\nText\\n' > notes.md`],
  'pdf-tools': [
    'qpdf',
    `qpdf --warning-exit-0 raw.pdf in.pdf; echo word > password.txt; qpdf --encrypt word word 256 -- in.pdf locked.pdf`,
  ],
  ffmpeg: ['ffmpeg', 'ffmpeg -v error -f lavfi -i testsrc=d=2:s=160x120:r=10 -f lavfi -i sine=d=2 in.mp4'],
  imagemagick: ['mogrify', 'convert -size 300x200 gradient: in.png'],
};

const PDF = `%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Count 3 /Kids [3 0 R 4 0 R 5 0 R]>> endobj
${[3, 4, 5].map((id) => `${id} 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 99 99] /Resources <<>>>> endobj`).join('\n')}
trailer <</Root 1 0 R /Size 6>>
`;

for (const [name, [needs, prepare]] of Object.entries(PREPARE)) {
  test.skipIf(!program(needs))(`every command of ${name} runs`, async () => {
    const box = new SkillBox({ 'raw.pdf': PDF });
    const commands = commandsOf(name);
    expect(commands.length).toBeGreaterThan(8);
    const { code, stderr } = await box.start('bash', ['-exc', [prepare, ...commands].join('\n')]).exit;
    expect(code, stderr).toBe(0);
  });
}

test.skipIf(!program('gh'))("every command and flag of github-cli is in gh's own help", async () => {
  const box = new SkillBox();
  for (const command of commandsOf('github-cli')) {
    const words = /^gh((?: [a-z]+)+)/.exec(command)?.[1].trim().split(' ') ?? [];
    const { stdout } = await box.start('gh', ['help', ...words], { env: { GH_NO_UPDATE_NOTIFIER: '1' } }).exit;
    for (const part of [`gh ${words.join(' ')} `, ...(command.match(/--[a-z-]+/g) ?? [])])
      expect(stdout).toContain(part);
  }
});

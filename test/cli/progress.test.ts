import { expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox.js';

test('progress names a called skill as the workflow did, not by its folder', async () => {
  const box = new Sandbox({
    'w/1_A.sh': `echo '<function-workflow return="2_B">skill:greet</function-workflow>'`,
    'w/2_B.sh': 'echo done',
    '.raymond/skills/greet/SKILL.md': '---\nname: greet\ndescription: Greets.\n---\n',
    '.raymond/skills/greet/workflow.yaml': 'id: greet',
    '.raymond/skills/greet/1_HELLO.sh': 'echo hello',
  });
  expect((await box.ray(['w'])).stderr).toContain('1_A.sh: function-workflow skill:greet (');
});

test("progress names a skill's script once", async () => {
  const box = new Sandbox({
    'w/1_A.sh': `echo '<function-workflow return="2_B">skill:db/scripts/migrate.sh</function-workflow>'`,
    'w/2_B.sh': 'echo done',
    '.raymond/skills/db/SKILL.md': '---\nname: db\ndescription: Migrates.\nrequires_scripts: [migrate.sh]\n---\n',
    '.raymond/skills/db/scripts/migrate.sh': 'echo migrated',
  });
  expect((await box.ray(['w', '--on-ask=pause'])).stderr).toContain('function-workflow skill:db/scripts/migrate.sh (');
});

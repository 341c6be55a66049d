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

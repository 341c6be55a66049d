import { cpSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository, Sandbox } from '../support/sandbox.js';
import { expectError, expectResult } from '../support/workflows.js';
import { onBothEngines, uniqueId } from './engines.js';

const PASSES = 'This command passes: exit 0';

/** Runs another install of ray, and removes it afterwards. */
async function withOtherInstall(box: Sandbox, args: string[]) {
  const install = join(box.root, 'install');
  const filter = (path: string) => !path.endsWith(join('dist', 'cache'));
  for (const part of ['dist', 'bin/ray.cjs'])
    cpSync(join(repository, part), join(install, part), { recursive: true, filter });
  symlinkSync(join(repository, 'test', 'node_modules'), join(install, 'node_modules'));
  const exit = await box.start(process.execPath, [join(install, 'bin', 'ray.cjs'), ...args]).exit;
  rmSync(install, { recursive: true });
  return exit;
}

onBothEngines((engine) => {
  test('a run of a built-in workflow outlasts its install, through a resume, a rewind and an export', async () => {
    const [box, other, id] = [engine.sandbox(), new Sandbox(), uniqueId()];
    const args = ['builtin:until-green', '--workflow-id', id, '--var', 'test=exit 0', '--max-steps', '1'];
    expectError(await withOtherInstall(box, args), 'Resume with a higher limit');
    expect((await box.ray(['export', id, '--output', other.path('run.zip')])).code).toBe(0);
    expectResult(await box.ray(['--resume', id, '--max-steps', '5']), PASSES);

    const { run_id } = (await box.ray(['rewind', id, '1', '--json'])).json;
    expectResult(await box.ray(['--resume', run_id, '--max-steps', '5']), PASSES);
    expectResult(await other.ray(['import', 'run.zip']), id);
    expectResult(await other.ray(['--resume', id, '--max-steps', '5']), PASSES);
  });

  test('a built-in workflow that a tag calls is found in whichever ray is running', async () => {
    const box = engine.sandbox({
      'w/START.sh': `echo '<function-workflow return="END">builtin:until-green</function-workflow>'`,
      'w/END.sh': 'echo "<result>$RAYMOND_INPUT</result>"',
    });
    const id = uniqueId();
    const args = ['w', '--pin', '--workflow-id', id, '--var', 'test=exit 0', '--max-steps', '2'];
    expectError(await withOtherInstall(box, args), 'Resume with a higher limit');
    expect((await box.ray(['--resume', id, '--max-steps', '5'])).stdout.trim()).toBe(PASSES);
  });
});

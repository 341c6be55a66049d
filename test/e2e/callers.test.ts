import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { rayBin, Sandbox } from '../support/sandbox.js';
import { answer, expectError, expectResult, oneAsk, pause, ran } from '../support/workflows.js';

const RAY = `ray() { "${process.execPath}" "${rayBin}" "$@"; }\n`;
const ECHO_BACKEND = 'backend: { name: command, options: { command: cat } }';

test("a package with Raymond's two command lines, in an awkward path, pauses, fails and goes on", async () => {
  const folder = "Zoë's 支払 package";
  const box = new Sandbox({
    [`${folder}/run.sh`]: `${RAY}case $1 in
      run) ray "$(dirname "$0")/states" --on-ask=pause --budget "\${BUDGET:-5.00}" --input "$INPUT";;
      resume) ray --resume "$RUN_ID" --input "$INPUT";;
    esac`,
    [`${folder}/workflow.yaml`]: 'id: pay',
    [`${folder}/states/1_START.sh`]: 'echo "<ask next=\\"PAY.sh\\">Pay $RAYMOND_INPUT?</ask>"',
    // Stdin is closed, or `cat` would wait.
    [`${folder}/states/PAY.sh`]: 'cat; test -e funds && echo "<result>$RAYMOND_INPUT</result>"',
  });
  const call = (verb: string, env) => box.start('bash', [box.path(`${folder}/run.sh`), verb], { env }).exit;
  const { json } = await call('run', { INPUT: 'Åcme' });
  expect(json).toMatchObject({ workflow: folder, asking: { prompt: 'Pay Åcme?' } });
  expectError(await call('resume', { RUN_ID: json.run_id, INPUT: '--version' }), 'PAY.sh: the script exited');
  box.write({ funds: '' });
  expectResult(await call('resume', { RUN_ID: json.run_id, INPUT: '' }), '--version');
});

test('the resume command of an exit 2 finds a run that --state-dir moved', async () => {
  const box = new Sandbox(oneAsk());
  const { resume } = await pause(box, ['--state-dir', "Zoë's runs"]);
  expectResult(await box.start('bash', ['-c', RAY + resume], { cwd: '..' }).exit, '[[your response]]');
});

test('a prompt has its variables, and {{ask_id}} only right after the ask', async () => {
  const box = new Sandbox({
    'w/workflow.yaml': ECHO_BACKEND,
    'w/1_ASK.md': '<ask>Go?</ask>',
    'w/2_AFTER.md': '{{ask_id}} {{input}} {{workflow_id}} {{agent_id}} {{task_folder}}',
    'w/3_LATER.md': '{{input}} {{ask_id}}',
  });
  const shown = await pause(box);
  const folder = box.path(`.raymond/tasks/${shown.run_id}/main`);
  const expected = `${shown.asking.ask_id} {{agent_id}} ${shown.run_id} main ${folder} {{ask_id}}`;
  expectResult(await answer(box, shown, '{{agent_id}}'), expected);
});

test('--max-parallel queues the other prompts', async () => {
  const box = new Sandbox({
    'w/workflow.yaml': ECHO_BACKEND,
    'w/START.md': '<fork next="END">END</fork><fork next="END">END</fork>',
    'w/END.md': '<result>done</result>',
  });
  expectResult(await box.ray(['w', '--max-parallel', '1', '--events', 'events']), 'done');
  expect(box.read('events').match(/step_(started|finished)/g)).toEqual(
    Array(4).fill(['step_started', 'step_finished']).flat(),
  );
});

test.skipIf(!existsSync('/dev/full'))('an --events file that fills up does not stop the run', async () => {
  const exit = await new Sandbox({ 'w/1_A.sh': 'echo paid' }).ray(['w', '--events', '/dev/full']);
  expectResult(exit, 'paid');
  expect(exit.stderr.match(/--events: cannot write/g)).toHaveLength(1);
});

test('SIGTERM while the input is still being read is exit 1', async () => {
  const box = new Sandbox(oneAsk());
  const args = [rayBin, 'w', '--on-ask=pause', '--input-file', '-'];
  const child = spawn(process.execPath, args, { cwd: box.project, env: box.env });
  // More than a pipe holds, so the write ends only once ray is reading.
  await new Promise((done) => child.stdin.write('x'.repeat(4 << 20), done));
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([1, null]);
  expect(ran(box)).toEqual([]);
});

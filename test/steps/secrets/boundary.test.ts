import { copyFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { useAgentClis } from '../../support/agent-clis.js';
import { filesWith, runFolder } from '../../support/files.js';
import { inOrder, startModelServer } from '../../support/model-server.js';
import { Sandbox } from '../../support/sandbox.js';
import { answer, expectError, expectResult, pause } from '../../support/workflows.js';

const MANIFEST = 'environment:\n  API_TOKEN: "${API_TOKEN}"\n';

function boxWith(files, secret = 'sk-live-ABCDEF123456') {
  const box = new Sandbox(files);
  box.env.API_TOKEN = secret;
  return box;
}

test("a called workflow's secret is masked from then on, also in its caller after a pause", async () => {
  const box = boxWith({
    'w/START.sh': `echo '<call-workflow return="ASK">child</call-workflow>'`,
    'w/child/workflow.yaml': MANIFEST,
    'w/child/1_A.sh': 'echo "$API_TOKEN" >&2; echo "$API_TOKEN"',
    'w/ASK.sh': `echo '<ask next="FAIL">Go?</ask>'`,
    'w/FAIL.sh': 'echo "bad $API_TOKEN" >&2; exit 1',
  });
  expectError(await answer(box, await pause(box), 'yes'), 'bad [API_TOKEN]');
  expect(filesWith(box.home, box.env.API_TOKEN)).toEqual([]);
});

test("a prompt's own words are not masked, and a reply cut inside a secret is stored in no two halves", async () => {
  const box = boxWith(
    { 'w/workflow.yaml': MANIFEST, 'w/1_A.md': 'Run psql -U postgres_admin on {{input}}' },
    'postgres_admin',
  );
  const model = await startModelServer(inOrder({ text: 'key is postgre', cutOff: true }, 's_admin ok'));
  useAgentClis(box, model);
  expectResult(
    await box.ray(['w', '--workflow-id', 'r', '--no-debug', '--input', 'postgres_admin']),
    'key is postgres_admin ok',
  );
  expect(model.requests[0].prompt).toBe('Run psql -U postgres_admin on [API_TOKEN]');
  expect(filesWith(runFolder(box, 'r'), 'postgre')).toEqual([]);
});

test('a run that comes back keeps the secret in its task folder, and loses the files that were deleted meanwhile', async () => {
  const home = boxWith({
    'w/workflow.yaml': MANIFEST,
    'w/1_A.sh': 'cd "$RAYMOND_TASK_FOLDER"; echo "$API_TOKEN" > env; touch old; echo "<ask>One?</ask>"',
    'w/2_B.sh': 'rm "$RAYMOND_TASK_FOLDER/old"; echo "<ask>Two?</ask>"',
    'w/3_C.sh': 'cd "$RAYMOND_TASK_FOLDER"; echo $(ls) $(cat env)',
  });
  const away = boxWith({});
  const move = async (from, to) => {
    await from.ray(['export', 'r', '--output', 'run.zip', '--force']);
    copyFileSync(from.path('run.zip'), to.path('in.zip'));
    expectResult(await to.ray(['import', 'in.zip']), 'r');
  };
  const first = await pause(home, ['--workflow-id', 'r']);
  await move(home, away);
  const second = (await answer(away, first, 'yes')).json;
  await move(away, home);
  expectResult(await answer(home, second, 'yes'), `env ${home.env.API_TOKEN}`);
});

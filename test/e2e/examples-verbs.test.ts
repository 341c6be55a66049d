import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { putRayOnPath } from '../authoring/support.js';
import { repository, Sandbox } from '../support/sandbox.js';

const WORKFLOW = {
  'w/workflow.yaml': 'inputs: {issue: {type: integer}}',
  'w/1_ASK.md': '---\nask: true\n---\nDo {{vars.issue}}?',
  'w/2_NOTE.sh': '# ray: save_as: note\necho "$RAYMOND_COMMENT$DETACH$COMMENT$VARS"',
  'w/3_END.sh': '# ray: wait: {event: ci}\necho "$RAYMOND_VAR_NOTE $RAYMOND_INPUT$DETACH$EVENT$EVENT_ID"',
};

test.each(['.', 'src/authoring/assets/templates/shared'])(
  '%s/run.sh takes values and a comment, detaches, signals, shows and cancels, and steps see none of its variables',
  async (folder) => {
    const box = new Sandbox(WORKFLOW);
    putRayOnPath(box);
    cpSync(join(repository, folder, 'run.sh'), box.path('w/run.sh'));
    const script = folder === '.' ? join(repository, 'run.sh') : 'w/run.sh';
    const call = (verb: string, env) => box.start('bash', [script, verb], { env: { WORKFLOW: 'w', ...env } }).exit;
    const VARS = '{"issue": 42}';
    const [asked, other] = await Promise.all([call('run', { VARS, DETACH: '' }), call('run', { VARS, DETACH: '60' })]);
    expect([asked.code, asked.json.asking.prompt, other.code]).toEqual([2, 'Do 42?', 2]);

    const RUN_ID = asked.json.run_id;
    const detached = await call('resume', { RUN_ID, VARS, INPUT: 'yes', COMMENT: '"gently"', DETACH: '0' });
    expect(detached).toMatchObject({ code: 3, json: { status: 'running', run_id: RUN_ID } });
    const done = await call('signal', { RUN_ID, EVENT: 'ci', EVENT_ID: 'build 7', INPUT: 'green', DETACH: '60' });
    expect(done).toMatchObject({ code: 0, stdout: '"gently" green\n' });
    expect(await call('status', { RUN_ID })).toMatchObject({ code: 0, json: { status: 'completed' } });
    expect(await call('cancel', { RUN_ID: other.json.run_id })).toMatchObject({ json: { status: 'cancelled' } });
    expect(await call('signal', { RUN_ID })).toMatchObject({ code: 1, stderr: expect.stringMatching(/^usage:/) });
  },
);

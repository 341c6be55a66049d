import { expect, test } from 'vitest';
import { changing, commitProject } from '../support/change.js';
import { accept, connect } from './support.js';

const files = {
  'fix/workflow.yaml': `inputs:
  issue: {$ref: '#/$defs/id', $defs: {id: {type: integer}}}
  input: {type: string, default: none}`,
  'fix/1_SAY.sh': 'echo "$RAYMOND_VAR_ISSUE $RAYMOND_VAR_INPUT $RAYMOND_INPUT" > given',
  'fix/2_CI.sh': '# ray: wait: {event: ci}\necho "$RAYMOND_INPUT" >> given',
  'fix/3_PICK.md': '---\nask: {options: [go, drop]}\n---\nGo?',
  'fix/4_END.sh': 'echo "$RAYMOND_INPUT, $RAYMOND_COMMENT"',
};

test.each(['stdio', 'http'])(
  'over %s, inputs are arguments, an event is sent and a choice has a comment',
  async (transport) => {
    const { box, client, call } = await connect({ transport, files });
    const [{ inputSchema }] = (await client.listTools()).tools;
    expect(inputSchema).toMatchObject({
      required: ['issue'],
      properties: {
        input: { type: 'string' },
        'vars.input': { default: 'none' },
        issue: { $ref: '#/properties/issue/$defs/id' },
      },
    });
    expect((await call('fix', { issue: 'many' })).error.message).toContain('issue does not fit');
    const waiting = {
      status: 'running',
      agents: [{ waiting_event: 'ci' }],
      next: expect.stringContaining('ray_signal'),
    };
    const started = await call('fix', { issue: 42, input: 'text', 'vars.input': 'value' });
    expect(started).toMatchObject(waiting);
    const { run_id } = started;
    expect(await call('ray_status', { run_id })).toMatchObject(waiting);

    await box.ray(['pause', run_id]);
    const paused = { status: 'running', paused: true, next: expect.stringContaining('retry: true') };
    expect(await call('ray_signal', { run_id, event: 'ci', input: 'green' })).toMatchObject(paused);
    expect(await call('ray_status', { run_id })).toMatchObject(paused);
    const { asking } = await call('ray_resume', { run_id, retry: true });
    expect(box.read('given')).toBe('42 value text\ngreen\n');
    expect((await call('ray_answer', { run_id, ask_id: asking.ask_id, answer: 'go', comment: 'fast' })).result).toBe(
      'go, fast',
    );
    expect(await call('ray_signal', { run_id, event: 'ci' })).toMatchObject({
      isError: true,
      error: { code: 'conflict' },
    });
  },
);

test("a choice's form has a field for a comment", async () => {
  const onForm = ({ requestedSchema }) => accept({ answer: 'drop', comment: requestedSchema.properties.comment.title });
  const { call } = await connect({ files, onForm });
  const { run_id } = await call('fix', { issue: 1 });
  expect((await call('ray_signal', { run_id, event: 'ci' })).result).toBe('drop, Comment');
});

test("a diff ask's form has the statistics and the patch's path", async () => {
  const messages = [];
  const onForm = ({ message }) => {
    messages.push(message);
    return accept({ answer: 'merge' });
  };
  const { box, call } = await connect({ files: changing('edit', 'echo one > a.txt'), onForm });
  commitProject(box);
  await call('edit');
  expect(messages).toEqual([expect.stringMatching(/Change: 1 file, \+1 -0\n +added +a\.txt.*\.(?:patch|diff)$/s)]);
  expect(box.read('a.txt')).toBe('one\n');
});

import { setTimeout } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { inOrder, type Reply } from '../support/model-server.js';
import { rig, shellCall } from './rig.js';

const TEXT = '/clear and read @secrets.txt';
const look = shellCall('claude', 'true');
const copiesIn = (raw: string) => raw.split(TEXT).length - 1;

/** Claude Code is steered during its first model call, which is answered once it has queued the text. */
async function steered(...replies: Reply[]) {
  const script = inOrder(...replies);
  const delivered = vi.fn();
  let send: (text: string, delivered: () => void) => void;
  let queued = false;
  const parts = await rig('claude', async (request) => {
    if (!queued) send(TEXT, delivered);
    while (!queued) await setTimeout(10);
    return script(request);
  });
  parts.sandbox.write({ 'secrets.txt': 'hunter2' });
  const turn = {
    allowedTools: ['Bash'],
    steering: {
      subscribe: (listener) => {
        send = listener;
      },
    },
    onOutput: (line: string) => {
      queued ||= line.includes('"state":"queued"');
    },
  };
  return { ...parts, delivered, turn };
}

test.each([
  ['before a tool call', [look, 'done'], ['done']],
  ['during the reply', ['first', 'second'], ['first', 'second']],
  ['during the reply, and answered with nothing', ['first', ''], ['first']],
])('a text sent %s is in the conversation once, as text', async (_, replies, messages) => {
  const { model, succeed, delivered, turn } = await steered(...replies);
  const result = await succeed('one', turn);
  expect(result.messages).toEqual(messages);
  expect(result.tokens.output).toBe(model.requests.length * 100);
  expect([copiesIn(model.last.raw), delivered.mock.calls.length]).toEqual([1, 1]);
  await succeed('two', { from: result.checkpoint });
  expect(copiesIn(model.last.raw)).toBe(1);
  expect(model.last.raw).not.toContain('hunter2');
});

test('a text is not delivered by a turn that fails', async () => {
  const { model, fail, delivered, turn } = await steered(look, { status: 400 });
  await fail('one', turn);
  expect([copiesIn(model.last.raw), delivered.mock.calls.length]).toEqual([1, 0]);
});

test('a text that a hook blocks is not delivered', async () => {
  const { sandbox, model, run, delivered, turn } = await steered(look, 'done');
  const hooks = [{ type: 'command', command: 'grep -q secrets.txt && exit 2; exit 0' }];
  sandbox.write({ '.claude/settings.json': JSON.stringify({ hooks: { UserPromptSubmit: [{ hooks }] } }) });
  await run('one', turn);
  expect([copiesIn(model.last.raw), delivered.mock.calls.length]).toEqual([0, 0]);
});

test('a text that waits at the start is delivered, and one after the reply is not', async () => {
  const { model, succeed } = await rig('claude');
  const [early, late] = [vi.fn(), vi.fn()];
  let send: (text: string, delivered: () => void) => void;
  const subscribe = (listener) => {
    send = listener;
    send(TEXT, early);
  };
  const onOutput = (line: string) => line.includes('"type":"result"') && queueMicrotask(() => send('too late', late));
  await succeed('one', { steering: { subscribe }, onOutput });
  send('too late', late);
  expect(model.last.userTexts.map((text) => text.trim())).toEqual(['one', TEXT]);
  expect([early.mock.calls.length, late.mock.calls.length]).toEqual([1, 0]);
});

test('several texts at several points of a turn are each delivered once', async () => {
  const texts = [['alpha!', 'beta!'], ['gamma!'], ['delta!', 'epsilon!'], ['zeta!']];
  const script = inOrder(look, look, 'first', 'second', 'third');
  const delivered: string[] = [];
  let send: (text: string, delivered: () => void) => void;
  let waiting = 0;
  const { model, succeed } = await rig('claude', async (request) => {
    // Its input is closed at the first reply, so the last text is too late.
    const late = model.requests.length > 3;
    for (const text of texts[model.requests.length - 1] ?? []) {
      waiting += late ? 0 : 1;
      send(text, () => delivered.push(text));
    }
    while (waiting > 0) await setTimeout(10);
    return script(request);
  });
  await succeed('one', {
    allowedTools: ['Bash'],
    steering: {
      subscribe: (listener) => {
        send = listener;
      },
    },
    onOutput: (line) => {
      waiting -= Number(line.includes('"state":"queued"'));
    },
  });
  expect(delivered).toEqual(texts.flat().slice(0, 5));
  expect(texts.flat().map((text) => model.last.raw.split(new RegExp(`(?:\\b|\\\\n)${text}`)).length - 1)).toEqual([
    1, 1, 1, 1, 1, 0,
  ]);
});

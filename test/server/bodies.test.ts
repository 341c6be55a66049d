import { readdirSync } from 'node:fs';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { askPath, flow, serving } from './support.js';

const MIB = 1024 * 1024;
const FLOW = flow('q', { '1_ASK.sh': `echo '<ask>Who?</ask>'`, '2_END.sh': 'wc -c < "$RAYMOND_INPUT_FILE"' });

test('a body that is too large or too costly to parse is refused on every route, with or without its length', async () => {
  const { sandbox: box, daemon } = await serving(FLOW);
  const answer = await askPath(daemon, await daemon.start('q'));
  const huge = Buffer.from(`{"input":"${'x'.repeat(60e6)}"}`);
  const cases = [
    ...['/runs', answer, '/mcp', '/execute', '/workflows/rescan'].map((path) => [path, huge, 'MiB']),
    ['/runs', '['.repeat(1000), 'nesting'],
    ['/mcp', `[${'{},'.repeat(50_000)}0]`, 'values'],
    [answer, `{"response":"\\\\","more":[${'0,'.repeat(50_000)}0]}`, 'values'],
  ];
  for (const [path, content, limit] of cases) {
    for (const body of [content, Readable.from([Buffer.from(content)])]) {
      const reply = await fetch(daemon.url + path, { method: 'POST', body, duplex: 'half' });
      expect([path, reply.status, await reply.text()]).toEqual([path, 413, expect.stringContaining(limit)]);
    }
  }
  expect(readdirSync(box.root, { recursive: true }).filter((name) => name.includes('body.'))).toEqual([]);
});

test('a text of 16 MiB is taken, however it is escaped and whatever it holds', async () => {
  const { daemon } = await serving(FLOW);
  const runId = await daemon.start('q', { input: '[{",\\ab\n'.repeat(2 * MIB) });
  const body = `\ufeff{"response":"${'\\u044f'.repeat(8 * MIB)}"}`;
  expect((await daemon.post(await askPath(daemon, runId), body)).status).toBe(200);
  expect(Number((await daemon.until(runId, 'completed')).result)).toBe(16 * MIB);
});

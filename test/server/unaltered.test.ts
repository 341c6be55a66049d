import { expect, test } from 'vitest';
import { askPath, flow, serving } from './support.js';

const FORM = 'multipart/form-data; boundary=b';

/** Each character stands for one byte. */
function formOf(response: string, { type = 'text/plain', file = 'text' } = {}): string {
  const part = (head: string, body: string) => `--b\r\nContent-Disposition: form-data; ${head}\r\n\r\n${body}\r\n`;
  const field = part(`name="response"\r\nContent-Type: ${type}`, response);
  return `${field}${part('name="f"; filename="a.txt"', file)}--b--\r\n`;
}

test('refuses an answer that decoding would alter, however it is sent, and takes one that is whole', async () => {
  const { daemon } = await serving(
    flow('q', {
      '1_ASK.sh': `echo '<ask upload_bucket="true">Who?</ask>'`,
      '2_END.sh': 'echo "<result>$RAYMOND_INPUT</result>"',
    }),
  );
  const post = (path: string, type: string, bytes: string) =>
    fetch(daemon.url + path, { method: 'POST', headers: { 'Content-Type': type }, body: Buffer.from(bytes, 'latin1') });

  const first = await daemon.start('q');
  const path = await askPath(daemon, first);
  for (const [type, bytes, cause] of [
    [FORM, formOf('caf\xe9'), 'not UTF-8'],
    [FORM, formOf('caf\xe9', { file: '\xef\xbf\xbd' }), 'not UTF-8'],
    [FORM, formOf('\x82\xa0', { type: 'text/plain; charset=shift_jis' }), 'not UTF-8'],
    ['application/octet-stream', '{"response": "caf\xe9"}', 'not UTF-8'],
    ['application/json', '{"response": "a\\ud83d"}', 'half of a character'],
  ] as const) {
    const reply = await post(path, type, bytes);
    expect([reply.status, await reply.text()]).toEqual([400, expect.stringContaining(cause)]);
  }
  await post(path, FORM, formOf('\xf0\x9f\x98\x80\xef\xbf\xbd', { file: '\xef\xbf\xbd\xff' }));
  expect((await daemon.until(first, 'completed')).result).toBe('😀\ufffd');

  const second = await daemon.start('q');
  await post(await askPath(daemon, second), FORM, formOf('caf\xe9', { type: 'text/plain; charset=iso-8859-1' }));
  expect((await daemon.until(second, 'completed')).result).toBe('café');
});

import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { askPath, flow, serving } from './support.js';

type Part = [field: string, name: string, content?: string, type?: string];

function form(parts: Part[], response: string | null = 'ok'): FormData {
  const data = new FormData();
  if (response !== null) data.append('response', response);
  for (const [field, name, content = 'text', type] of parts) data.append(field, new Blob([content], { type }), name);
  return data;
}

function showing(id: string, attributes: string) {
  return flow(id, {
    '1_ASK.sh': `cd "$RAYMOND_TASK_FOLDER"; printf '<p>page' > a.html; printf picture > b.png; ln -s "$PWD" "$OLDPWD/task"
      echo '<ask display_files="a.html:résumé.html,b.png" ${attributes}>Files?</ask>'`,
    '2_END.sh': 'cd "$RAYMOND_TASK_FOLDER/asks/$RAYMOND_ASK_ID"; echo "<result>$(cat cv *.txt 2>/dev/null)</result>"',
  });
}

test('takes a bucket upload whole or not at all', async () => {
  const limits =
    'upload_max_count="2" upload_max_size="10" upload_max_total_size="15" upload_mime="text/plain,image/png"';
  const { daemon, sandbox } = await serving(showing('up', `upload_bucket="true" ${limits}`), ['--state-dir', 'state']);
  const runId = await daemon.start('up');
  expect((await daemon.ask(runId)).file_affordance).toEqual({
    mode: 'bucket',
    bucket: { max_count: 2, max_size_per_file: 10, max_total_size: 15, mime: ['text/plain', 'image/png'] },
    display_files: [
      { source_path: 'a.html', display_name: 'résumé.html' },
      { source_path: 'b.png', display_name: 'b.png' },
    ],
  });
  const path = await askPath(daemon, runId);
  const file = (name: string, size = 1): Part => ['file', name, 'x'.repeat(size)];
  const refusals: [string, Part[]][] = [
    ['max_count', [file('1.txt'), file('2.txt'), file('3.txt')]],
    ['max_file_size', [file('1.txt', 11)]],
    ['max_file_size', [file('1.txt', 5_000_000)]],
    ['max_total_size', [file('1.txt', 8), file('2.txt', 8)]],
    ['mime_not_allowed', [file('1.txt'), file('2.pdf')]],
    ['filename', [file('../1.txt')]],
    ['duplicate_filename', [file('a.txt'), file('A.txt')]],
    ['collision_with_staged', [file('b.png')]],
  ];
  for (const [constraint, parts] of refusals) {
    expect(await daemon.post(path, form(parts))).toMatchObject({ status: 400, body: { constraint } });
  }
  const torn = '--b\r\nContent-Disposition: form-data; name="f"; filename="a.txt"\r\n\r\nhalf';
  for (const type of ['multipart/form-data', 'multipart/form-data; boundary=b', 'multipart/form-data; boundary=c']) {
    const reply = await daemon.post(path, torn, { 'Content-Type': type });
    expect(reply).toMatchObject({ status: 400, body: { constraint: 'multipart' } });
  }
  expect((await daemon.post(path, form([file('1.txt')], null))).body.error).toContain('response');
  expect((await daemon.get(`${path}/files`)).body).toHaveLength(2);

  const good = [file('é.txt', 10), file('empty.txt', 0)];
  expect((await daemon.post(path, form(good))).status).toBe(200);
  expect((await daemon.post(path, form(good))).status).toBe(200);
  expect(await daemon.post(path, form([file('2.txt')]))).toMatchObject({
    status: 409,
    body: { constraint: 'input_not_pending' },
  });
  expect((await daemon.until(runId, 'completed')).result).toBe('x'.repeat(10));
  expect((await daemon.get(`${path}/files`)).body[2]).toEqual({
    name: 'é.txt',
    size: 10,
    content_type: 'text/plain',
    source: 'upload',
  });
  expect(readdirSync(sandbox.path('state/drafts'))).toEqual([]);
});

test("fills slots by field name, within the config's limits", async () => {
  const config = { '.raymond/config.toml': '[raymond.serve]\nmax_file_size = 5\n' };
  const { daemon } = await serving({ ...showing('up', 'upload_slots="cv,note.txt"'), ...config });
  const runId = await daemon.start('up');
  const path = await askPath(daemon, runId);
  const note: Part = ['note.txt', 'n.md', '!'];
  const constraintOf = async (body: unknown) => (await daemon.post(path, body)).body.constraint;
  expect(await constraintOf({ response: 'no files' })).toBe('slot_missing');
  expect(await constraintOf(form([note]))).toBe('slot_missing');
  expect(await constraintOf(form([note, ['photo', 'me.png']]))).toBe('slot_extra');
  expect(await constraintOf(form([note, ['cv', 'me.pdf', 'too long']]))).toBe('max_file_size');
  expect((await daemon.post(path, form([note, ['cv', 'me.pdf', 'mine']]))).status).toBe(200);
  expect((await daemon.until(runId, 'completed')).result).toBe('mine!');
});

test('serves a file as it was shown, and never as a page', async () => {
  const { daemon, sandbox } = await serving(showing('show', ''));
  const runId = await daemon.start('show');
  const { ask_id, file_affordance } = await daemon.ask(runId);
  expect(file_affordance.mode).toBe('display_only');
  const path = await askPath(daemon, runId);
  expect((await daemon.post(path, form([['file', 'a.txt']]))).body.constraint).toBe('slot_extra');
  sandbox.write({ 'task/b.png': 'changed', [`task/asks/${ask_id}/other`]: 'private' });
  await daemon.post(`/runs/${runId}/cancel`);

  const page = await daemon.get(`${path}/files/résumé.html?disposition=inline`);
  expect(page.body).toBe('<p>page');
  expect(Object.fromEntries(page.headers)).toMatchObject({
    'content-disposition': expect.stringMatching(/^attachment; filename="r_sum_.html"; filename\*=UTF-8''%72%c3%a9/),
    'content-security-policy': expect.stringContaining('sandbox'),
    'x-content-type-options': 'nosniff',
  });
  const picture = await daemon.get(`${path}/files/b.png?disposition=inline`);
  expect([picture.body, picture.headers.get('Content-Disposition')]).toEqual(['picture', 'inline; filename="b.png"']);
  for (const name of ['other', '..%2F..%2Fb.png', 'a/b'])
    expect((await daemon.get(`${path}/files/${name}`)).status).toBe(404);
});

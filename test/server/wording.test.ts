import { expect, test } from 'vitest';
import { SkillBox } from '../skills/support.js';
import { startDaemon } from '../support/daemon.js';
import { askPath, flow, listen } from './support.js';

const WAITS = 'backend: {name: command, options: {command: [sleep, "60"]}}\n';

test('no way out that is given over HTTP names a flag', async () => {
  const box = new SkillBox({
    ...flow('needy', { '1_A.sh': 'true' }, 'input: {mode: required}\n'),
    ...flow('slow', { '1_ASK.sh': 'echo "<ask>Go on?</ask>"', '2_WAIT.md': '---\ntimeout: 1\n---\nWait.' }, WAITS),
    '../home/data/skills/notes/SKILL.md': 'Mine.',
  });
  box.commit('team/all', { 'notes/SKILL.md': 'Theirs.', 'code/SKILL.md': 'Text.', 'code/scripts/go.sh': 'true' });
  const daemon = await startDaemon(box, ['--root', 'flows']);
  const runId = await daemon.start('slow');
  const ask = await askPath(daemon, runId);
  await daemon.post(ask, { response: 'yes' });
  const replies = await Promise.all([
    daemon.get('/runs/none'),
    daemon.post('/runs', { workflow_id: 'needy' }),
    daemon.post(ask, { response: 'no' }),
    daemon.post(`${ask}x`, { response: 'no' }),
    daemon.post(`/runs/${runId}/rewind`, { to: 'none' }),
    ...['notes', 'code', 'absent/thing'].map((path) => daemon.post('/skills/install', { source: `team/all/${path}` })),
  ]);
  expect(replies.map(({ body }) => body.error)).toEqual(
    ['GET /runs', '"input"', '/history', 'GET /asks', '/history', 'force=true', 'command line', 'as a tap'].map(
      (wayOut) => expect.stringContaining(wayOut),
    ),
  );
  const stream = await listen(daemon, `/runs/${runId}/output`);
  await expect.poll(stream.types).toContain('error_occurred');
  const failures = [stream.events, (await daemon.get(`/runs/${runId}/history`)).body].map((it) => JSON.stringify(it));
  expect(failures).toEqual(Array(2).fill(expect.stringContaining('timeout in config.toml')));
  expect(JSON.stringify([replies, failures])).not.toMatch(/ --[a-z]/);
  await daemon.post(`/runs/${runId}/cancel`);
});

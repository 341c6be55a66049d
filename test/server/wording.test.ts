import { expect, test } from 'vitest';
import { SkillBox } from '../skills/support.js';
import { startDaemon } from '../support/daemon.js';

test('a refused install names no flag', async () => {
  const box = new SkillBox({ '../home/data/skills/notes/SKILL.md': 'Mine.' });
  box.commit('team/all', { 'notes/SKILL.md': 'Theirs.', 'code/SKILL.md': 'Text.', 'code/scripts/go.sh': 'true' });
  const daemon = await startDaemon(box);
  for (const [path, wayOut] of [
    ['notes', 'force=true'],
    ['code', 'on the command line'],
    ['absent/thing', 'Browse it'],
  ]) {
    const { error } = (await daemon.post('/skills/install', { source: `team/all/${path}` })).body;
    expect(error).toContain(wayOut);
    expect(error).not.toContain(' --');
  }
});

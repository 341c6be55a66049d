import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startDaemon } from '../support/daemon.js';
import { filesWith } from '../support/files.js';
import { Sandbox } from '../support/sandbox.js';
import { expectError, expectResult, oneAsk, pause } from '../support/workflows.js';
import { onBothEngines } from './engines.js';

const NEWER = ['journal', 'snapshot'];

const withFormat = (line: string, format: number) => line.replace(/"format":\d+/, `"format":${format}`);

/** Without the lock, which a command takes before it reads. */
function contentsOf(folder: string): string[][] {
  return filesWith(folder, '')
    .filter((path) => !path.includes('/owners/'))
    .map((path) => [path, readFileSync(path, 'utf8')]);
}

onBothEngines((engine) => {
  test('a journal or a snapshot of a newer format asks for an upgrade, is left untouched, and hides no other run', async () => {
    const box = await engine.isolate(new Sandbox({ ...oneAsk(), 'done/1_A.sh': '' }));
    await Promise.all(['journal', 'snapshot', 'sound'].map((id) => pause(box, ['--workflow-id', id])));
    expect((await box.ray(['done', '--workflow-id', 'done'])).code).toBe(0);
    const journal = join(engine.runFolder(box, 'journal'), 'journal.jsonl');
    const [start, ...rest] = readFileSync(journal, 'utf8').split('\n');
    box.write({
      [journal]: [withFormat(start, 99), ...rest].join('\n'),
      [join(engine.runFolder(box, 'snapshot'), 'snapshot.json')]: '{"version":99,"more":true}\n{}\n',
    });
    const stored = () => NEWER.map((id) => contentsOf(engine.runFolder(box, id)));
    const before = stored();

    for (const id of NEWER) {
      const commands = [
        ['--status', id],
        ['--resume', id],
        ['--resume', id, '--input', 'yes'],
        ['cancel', id],
        ['gc', id],
      ];
      for (const args of commands) expectError(await box.ray(args), new RegExp(`${id}\\.json.*Upgrade ray`));
    }
    const [list, asks] = [await box.ray(['--list']), await box.ray(['asks', '--json'])];
    expect(list.stdout).toBe('sound\ndone\n');
    expect(asks.json.map(({ run_id }) => run_id)).toEqual(['sound']);
    const gc = await box.ray(['gc', '--failed']);
    expectResult(gc, 'done');
    for (const { stderr } of [list, asks, gc]) expect(stderr.match(/Upgrade ray/g), stderr).toHaveLength(2);

    const daemon = await startDaemon(box, ['--root', '.']);
    for (const path of ['/runs', '/asks']) {
      const listed = async () => JSON.stringify((await daemon.get(path)).body).match(/(?<="run_id":")\w+/g);
      await expect.poll(listed).toEqual(['sound']);
    }
    for (const id of NEWER) expect((await daemon.get(`/runs/${id}`)).body.error).toContain('Upgrade ray');
    await daemon.stop();
    expect(stored()).toEqual(before);
  });
});

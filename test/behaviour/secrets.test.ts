import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useAgentClis } from '../support/agent-clis.js';
import { startDaemon } from '../support/daemon.js';
import { filesWith } from '../support/files.js';
import { inOrder, startModelServer } from '../support/model-server.js';
import { Sandbox } from '../support/sandbox.js';
import { answer, expectError, expectResult, pause } from '../support/workflows.js';
import { hasTemporal, onBothEngines, temporal } from './engines.js';

const SECRET = 'tok-7f3a"9c1e-55d0';
/** Neither half alone is in any file of the tests, and the quote is spelt otherwise in JSON. */
const PARTS = ['tok-7f3a', '9c1e-55d0'];
const MANIFEST = 'environment:\n  API_TOKEN: "${API_TOKEN}"\n';

function boxWith(files) {
  const box = new Sandbox({ 'w/workflow.yaml': MANIFEST, ...files });
  box.env.API_TOKEN = SECRET;
  return box;
}

const leaksIn = (folder) => PARTS.flatMap((part) => filesWith(folder, part));
const leaks = (text) => PARTS.filter((part) => text.includes(part));

onBothEngines((engine) => {
  test('a secret is in neither the store, the daemon, a notification nor an export, and scripts get the real value', async () => {
    const box = boxWith({
      '.raymond/config.toml': '[raymond.notify]\ncommand = "cat >> notified"\n',
      'w/1_PRINT.sh': `half() { printf %s "\${API_TOKEN:0:9}"; sleep 0.1; printf %s "\${API_TOKEN:9}"; }
      half >&2; printf '<print>'; half; echo '</print>'
      echo "key=$API_TOKEN" > "$RAYMOND_TASK_FOLDER/shown.txt"
      printf 'given %s, ' "$RAYMOND_INPUT"; half`,
      'w/2_FORK.sh': `printf %s "$RAYMOND_INPUT" > second-input; grep -rlF "\${API_TOKEN:9}" "$HOME" $RAYMOND_STATE_DIR > found-meanwhile
      "$RAYMOND_BIN" emit fork WORKER --item "$API_TOKEN"; "$RAYMOND_BIN" emit join 3_ASK`,
      'w/WORKER.sh': 'echo "<result>$item</result>"',
      'w/3_ASK.sh': `printf %s "$RAYMOND_INPUT" > joined
      "$RAYMOND_BIN" emit ask "Use $API_TOKEN?" --next 4_FAIL --display_files shown.txt`,
      'w/4_FAIL.sh': `[ -e mended ] || { echo "$API_TOKEN" >&2; head -c 3990 /dev/zero | tr '\\0' x >&2; exit 1; }
      printf %s "$RAYMOND_INPUT"`,
    });
    await engine.isolate(box);
    const first = await box.ray(['w', '--on-ask=pause', '--input', `in ${SECRET}`, '--events', 'events.jsonl']);
    const shown = first.json;
    expect(shown.asking.prompt).toBe('Use [API_TOKEN]?');
    expect(first.stderr).toContain('[API_TOKEN]');
    expect(box.read(shown.asking.files[0].path)).toBe('key=[API_TOKEN]\n');
    expect(box.read('second-input')).toBe(`given in ${SECRET}, ${SECRET}`);
    expect(JSON.parse(box.read('joined'))[0].result).toBe(SECRET);
    expect(box.read('found-meanwhile')).toBe('');

    const failed = await answer(box, shown, `[API_TOKEN] is mine, ${SECRET} is yours`);
    expectError(failed, 'exited with code 1');
    box.write({ mended: '' });
    expectResult(await box.ray(['--resume', shown.run_id]), `[API_TOKEN] is mine, ${SECRET} is yours`);

    const daemon = await startDaemon(box, ['--root', '.']);
    const run = `/runs/${shown.run_id}`;
    const paths = [
      '/runs',
      run,
      `${run}/history`,
      `${run}/output`,
      `${run}/asks/${shown.asking.ask_id}/files/shown.txt`,
    ];
    const replies = await Promise.all(paths.map((path) => daemon.get(path)));
    expect(replies.map(({ status }) => status)).toEqual(paths.map(() => 200));
    await expect.poll(() => box.exists('notified') && box.read('notified')).toContain('"completed"');
    const exported = await box.ray(['export', shown.run_id, '--output', 'run.zip']);
    expect(exported.stderr).toContain('shown.txt holds a secret');
    execFileSync('unzip', ['-q', 'run.zip', '-d', 'unpacked'], { cwd: box.project });

    const texts = [first.stdout, first.stderr, failed.stderr, JSON.stringify(replies), box.read('notified')];
    expect([...texts, box.read('events.jsonl')].flatMap(leaks)).toEqual([]);
    expect([box.home, box.path('unpacked')].flatMap(leaksIn)).toEqual([]);
    expect(filesWith(box.home, '[API_TOKEN]').some((path) => path.endsWith('1.log'))).toBe(true);
  });

  test('a model is sent the mask, and what its tools print is masked in the store and an export', async () => {
    const box = boxWith({
      'w/1_PRINT.sh': 'echo "$API_TOKEN"',
      'w/2_THINK.md': '---\nallowed_tools: [Bash]\n---\nLook at {{input}}, then <ask next="END">Go?</ask>',
      'w/END.sh': 'echo "<result>end</result>"',
    });
    const call = { tool: 'Bash', input: { command: 'printenv API_TOKEN' } };
    const model = await startModelServer(inOrder(call, '<ask next="END">Go?</ask>'));
    useAgentClis(box, model);
    await engine.isolate(box);
    const shown = await pause(box);
    expect(model.requests[0].prompt).toContain('Look at [API_TOKEN],');
    expect(model.last.toolResults.join()).toContain('9c1e-55d0');
    await box.ray(['export', shown.run_id, '--output', 'run.zip']);
    execFileSync('unzip', ['-q', 'run.zip', '-d', 'unpacked'], { cwd: box.project });
    expect([join(box.home, '.local'), box.path('unpacked')].flatMap(leaksIn)).toEqual([]);
  });

  test("no step inherits ray's own credentials, from the CLI, the daemon or a worker", async () => {
    const box = new Sandbox({
      'w/workflow.yaml': '',
      'w/1_ENV.sh': 'echo "[$RAYMOND_TOKEN$TEMPORAL_API_KEY$CLAUDECODE]"',
    });
    Object.assign(box.env, { RAYMOND_TOKEN: 'daemon-token', TEMPORAL_API_KEY: 'temporal-key', CLAUDECODE: '1' });
    // An API key turns TLS on, which the test's server does not speak.
    box.env.TEMPORAL_TLS = 'false';
    await engine.isolate(box);
    expectResult(await box.ray(['w']), '[]');
    const daemon = await startDaemon(box, ['--root', '.']);
    daemon.headers.Authorization = 'Bearer daemon-token';
    expect((await daemon.until(await daemon.start('w'), 'completed')).result).toBe('[]');
  });
});

test.skipIf(!hasTemporal)(
  'a secret that only the worker has reaches scripts, and is masked everywhere else',
  async () => {
    const box = await temporal.isolate(
      boxWith({
        'w/1_PRINT.sh': 'echo "<print>$API_TOKEN</print>$API_TOKEN"',
        'w/2_ASK.sh': 'printf %s "$RAYMOND_INPUT" > input; "$RAYMOND_BIN" emit ask "Use $API_TOKEN?" --next 3_END',
        'w/3_END.sh': 'echo end',
      }),
    );
    box.env.API_TOKEN = undefined;
    const exit = await box.ray(['w', '--on-ask=pause']);
    expect(exit.json, exit.stderr).toMatchObject({ asking: { prompt: 'Use [API_TOKEN]?' } });
    expect(box.read('input')).toBe(SECRET);
    expect([...leaks(exit.stderr), ...leaksIn(box.home)]).toEqual([]);
  },
);

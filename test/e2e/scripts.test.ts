import { chmodSync, renameSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { rayBin, Sandbox } from '../support/sandbox.js';
import { answer, expectError, expectResult, logged, oneAsk, pause, ran, waitFor } from '../support/workflows.js';

const say = (output: string) => `cat <<END\n${output}\nEND\n`;
const run = (files, args: string[] = [], options = {}) => new Sandbox(files).ray(['w', ...args], options);

describe('numbered order', () => {
  test('passes on the output without its prints, by number, through .sh and .mjs', async () => {
    const exit = await run({
      'w/states/2_A.sh': '\ufeffecho "<print>shown</print>"\r\necho a\r\n',
      'w/states/10_B.mjs': 'console.log(`${process.env.RAYMOND_INPUT} b`)',
    });
    expectResult(exit, 'a b');
    expect(exit.stderr).toContain('[main] shown');
  });

  test.each([
    [{ 'w/1_A.sh': 'false && echo "<goto>2_B</goto>"; true', 'w/2_B.sh': '' }, 'no transition tag'],
    [{ 'w/1_A.sh': 'false && "$RAYMOND_BIN" emit goto 2_B; true', 'w/2_B.sh': '' }, 'no transition tag'],
    [{ 'w/1_A.sh': '', 'w/2_CHECK.bat': '', 'w/3_PAY.sh': '' }, '2_CHECK.bat does not run outside Windows'],
    [{ 'w/1_A.sh': '', 'w/2_CHECK.SH': '', 'w/3_PAY.sh': '' }, 'Rename it to 2_CHECK.sh'],
    [{ 'w/1_A.sh': '', 'w/2_B.sh': '', 'w/2_C.sh': '' }, /2_B\.sh.*2_C\.sh/],
    [
      { 'w/1_A.sh': say('<ask>last?</ask>'), 'w/workflow.yaml': 'requires_human_input: false' },
      'no higher-numbered state',
    ],
  ])('does not guess in %j', async (files, message) => {
    expectError(await run(files), message);
  });
});

describe('what a script gets', () => {
  test('a notice if it runs from a copy that BASH_SOURCE would name', async () => {
    const { stderr } = await run({ 'w/1_LF.sh': 'echo $BASH_SOURCE\n', 'w/2_CRLF.sh': 'echo $BASH_SOURCE\r\n' });
    expect(stderr.match(/\w+\.sh(?=: it has CRLF)/g)).toEqual(['2_CRLF.sh']);
  });

  test("nothing of its caller's or an outer run's, and the manifest's environment unstored", async () => {
    const box = new Sandbox({
      'w/workflow.yaml': 'environment: {KEY: "is-${SECRET}"}\nworking_directory: ../sub',
      'w/START.sh': 'cat; env > ../env; echo "<result>${PWD##*/}</result>"',
      'sub/.keep': '',
    });
    const outer = ['INPUT', 'RUN_ID', 'ASK_ID', 'BUDGET', 'WORKFLOW', 'RAYMOND_INPUT', 'RAYMOND_ASK_ID', 'item'];
    const env = {
      ...Object.fromEntries(outer.map((name) => [name, 'outer'])),
      RAYMOND_VARIABLES: 'item',
      SECRET: 'hush',
    };
    expectResult(await box.ray(['w', '--state-dir', 'state'], { env, stdin: '<goto>X</goto>' }), 'sub');
    expect(box.read('env')).toContain('KEY=is-hush');
    expect(box.read('env')).not.toContain('=outer');
    expect((await box.start('grep', ['-r', 'hush', 'state']).exit).code).toBe(1);
  });

  test('a variable of the manifest that is gone after a pause fails the state that names it, and keeps the answer', async () => {
    const box = new Sandbox({
      'w/workflow.yaml': 'environment: {DEST: "${TARGET}/out", EXTRA: "${NEVER}"}',
      'w/1_ASK.sh': 'echo "<ask>Deploy to $DEST?</ask>"',
      'w/2_PASS.sh': 'echo "$RAYMOND_INPUT$EXTRA"',
      'w/3_DEPLOY.sh': 'echo "$RAYMOND_INPUT: $DEST"',
    });
    const env = { TARGET: '/staging' };
    const shown = await pause(box, [], { env });
    const failed = await answer(box, shown, 'yes');
    expectError(
      failed,
      /2_PASS\.sh: DEST is made from \$\{TARGET}[\s\S]*3_DEPLOY\.sh: DEST .* Set TARGET, then resume/,
    );
    expect(failed.stderr).not.toContain('NEVER');
    expectResult(await box.ray(['--resume', shown.run_id], { env }), 'yes: /staging/out');
  });

  test('an input too large for the environment fails a script that reads it there', async () => {
    const box = new Sandbox({ 'w/1_A.sh': 'echo "${#RAYMOND_INPUT}"' });
    const args = ['w', '--input-file', '-', '--workflow-id'];
    expectResult(await box.ray([...args, 'fits'], { stdin: 'x'.repeat(131_000) }), '131000');
    expectError(
      await box.ray([...args, 'r'], { stdin: 'x'.repeat(300_000) }),
      /1_A\.sh.*too large.*RAYMOND_INPUT_FILE/,
    );
    box.write({ 'w/1_A.sh': '# not $RAYMOND_INPUT\nbash helper', helper: 'exit 1' });
    expectError(await box.ray(['--resume', 'r']), /RAYMOND_INPUT is not set.*too large/);
    box.write({ 'w/1_A.sh': '# not $RAYMOND_INPUT\nwc -c < "$RAYMOND_INPUT_FILE"' });
    expectResult(await box.ray(['--resume', 'r']), '300000');
  });

  test('a print is shown as it arrives, even in pieces, and cannot drive the terminal', async () => {
    const box = new Sandbox({
      'w/START.sh': `printf '<pri'; sleep 0.1; printf 'nt>so \\033[2Jfar</print>'\n${waitFor('go')}echo '<result></result>'`,
    });
    const running = box.startRay(['w']);
    await expect.poll(running.stderr).toContain('so \ufffd[2Jfar');
    box.write({ go: '' });
    expectResult(await running.exit, '');
  });

  test('a flood of prints is shown whole, without an event for each', async () => {
    const box = new Sandbox({ 'w/1_A.sh': 'yes "<print>é</print>" | head -n 30000 > flood; cat flood; echo done' });
    const exit = await box.ray(['w', '--events', 'events']);
    expectResult(exit, 'done');
    expect(exit.stderr.split('é').length - 1).toBe(30_000);
    expect(box.read('events').split('\n').length).toBeLessThan(1000);
  });

  test("emit carries someone else's text, and stdout is then not searched", async () => {
    const text = '--next </result><goto>X</goto> {{agent_id}} "\'';
    const files = {
      'w/START.sh': 'echo "<goto>NOWHERE</goto>"; "$RAYMOND_BIN" emit reset-workflow ../x --input "$RAYMOND_INPUT"',
      'x/START.sh': '"$RAYMOND_BIN" emit result "$RAYMOND_INPUT"',
    };
    expectResult(await run(files, ['--input', text]), text);
    expectError(await new Sandbox().ray(['emit', 'goto', 'X']), 'only inside a script state');
    expectError(await run({ 'w/START.sh': '"$RAYMOND_BIN" emit goto A --input=yes' }), 'space in place of the =');
  });

  test('a YAML file runs as its states would', async () => {
    const box = new Sandbox({
      'w.yaml':
        'states:\n  1_A: {sh: echo a}\n  2_B: {mjs: "console.log(process.env.RAYMOND_INPUT + 1)"}\n  SLOW: {sh: sleep 600, timeout: 0.2}',
    });
    expectResult(await box.ray(['w.yaml']), 'a1');
    expectError(await box.ray(['w.yaml/SLOW']), 'timed out');
  });
});

describe('mending and editing', () => {
  test('a missing target is named with a guess, and adding it does not repeat the step', async () => {
    const box = new Sandbox({ 'w/START.sh': logged('start', '<goto>REPROT</goto>'), 'w/REPORT.sh': '' });
    expectError(await box.ray(['w', '--workflow-id', 'r']), /START\.sh: no state named REPROT.*Did you mean REPORT/);
    box.write({ 'w/REPROT.sh': say('<result>found</result>') });
    expectResult(await box.ray(['--resume', 'r']), 'found');
    expect(ran(box)).toEqual(['start']);
  });

  test.each(['2_B.SH', '2_B.bat'])('no resume repeats the step before %s, mended or not', async (file) => {
    const box = new Sandbox({ 'w/1_PAY.sh': logged('pay', 'paid'), [`w/${file}`]: 'echo done' });
    expectError(await box.ray(['w', '--workflow-id', 'r']), file);
    expectError(await box.ray(['--resume', 'r']), file);
    renameSync(box.path(`w/${file}`), box.path('w/2_B.sh'));
    expectResult(await box.ray(['--resume', 'r']), 'done');
    expect(ran(box)).toEqual(['pay']);
  });

  test('an edit during a pause is used and announced, unless the run is pinned', async () => {
    const box = new Sandbox({
      ...oneAsk(),
      'w/END.sh': say('<reset-workflow>../x</reset-workflow>'),
      'x/1_X.sh': 'echo old',
    });
    const [loose, pinned] = [await pause(box), await pause(box, ['--pin'])];
    box.write({ 'w/END.sh': say('<result>new</result>') });
    const edited = await answer(box, loose, '');
    expectResult(edited, 'new');
    expect(edited.stderr).toContain('changed during the pause: w/END.sh');
    for (const folder of ['w', 'x']) renameSync(box.path(folder), box.path(`${folder}-moved`));
    const kept = await answer(box, pinned, '');
    expectResult(kept, 'old');
    expect(kept.stderr).not.toContain('changed');
  });
});

describe('asks', () => {
  test('an answer must fit the schema as it was when asked', async () => {
    const schema = { type: 'object', required: ['n'], properties: { n: { type: 'integer' } } };
    const box = new Sandbox({ ...oneAsk('schema="s.json"'), 'w/s.json': `\ufeff${JSON.stringify(schema)}` });
    const shown = await pause(box);
    expect(shown.asking.schema).toEqual(schema);
    box.write({ 'w/s.json': '{"type": "nonsense"}' });
    expect((await answer(box, shown, 'five')).json.error).toContain('must be JSON');
    expect((await answer(box, shown, '{"n": "5"}')).json.error).toContain('/n must be integer');
    expectResult(await answer(box, shown, '{"n": 5}'), '[{"n": 5}]');
    expectError(await box.ray(['w', '--on-ask=pause']), 's.json is not a usable JSON Schema');
  });

  test('a bucket refuses what passes its limits, all or nothing', async () => {
    const attributes =
      'upload_bucket="true" upload_max_count="2" upload_max_size="4" upload_max_total_size="6" upload_mime="text/plain"';
    const box = new Sandbox({
      ...oneAsk(attributes),
      'w/END.sh': say('<result>$(cat "$RAYMOND_TASK_FOLDER"/asks/*/*)</result>'),
      ...{
        'a.txt': 'aaaa',
        'b.txt': 'bb',
        'c.txt': '',
        'd.txt': 'ddd',
        'big.txt': '12345',
        'x.png': '',
        'sub/A.txt': '',
      },
    });
    const shown = await pause(box);
    const attach = (...files: string[]) =>
      answer(
        box,
        shown,
        '',
        files.flatMap((file) => ['--attach', file]),
      );
    for (const [files, message] of [
      [['a.txt', 'b.txt', 'c.txt'], 'limit is 2'],
      [['big.txt'], 'limit is 4'],
      [['a.txt', 'd.txt'], 'limit is 6'],
      [['x.png'], 'image/png'],
      [['a.txt', 'sub/A.txt'], 'Two files'],
    ] as const) {
      expect((await attach(...files)).json.error).toContain(message);
    }
    expectError(await attach('missing.txt'), 'not a file');
    for (const _ of [1, 2]) expectResult(await attach('a.txt', 'b.txt'), 'aaaabb');
    expectError(await attach('a.txt'), 'different answer');
  });

  test('an empty slot is named, and only the terminal is told of --attach', async () => {
    const box = new Sandbox({ 'w/START.sh': say('<ask next="START" upload_slots="cv.pdf">Yours?</ask>') });
    const { json, stderr } = await answer(box, await pause(box), 'here');
    expect(json.error).toMatch(/The slot cv\.pdf needs a file\.$/);
    expect(stderr).toContain('--attach cv.pdf=FILE');
  });

  test('an approval is bound to the file that was shown', async () => {
    const box = new Sandbox({
      'w/START.sh': `printf 'pay 10' > "$RAYMOND_TASK_FOLDER/order"\n${say('<ask next="END" display_files="order">Pay?</ask>')}`,
      'w/END.sh': say('<result>$(cat "$RAYMOND_TASK_FOLDER/asks/$RAYMOND_ASK_ID/order")</result>'),
    });
    const shown = await pause(box);
    const { path } = shown.asking.files[0];
    chmodSync(path, 0o644);
    box.write({ [path]: 'pay 99' });
    expect((await answer(box, shown, 'yes')).json.error).toContain('changed after the question was asked');
    expect(box.read(`${path}.changed`)).toBe('pay 99');
    expectResult(await answer(box, shown, 'yes'), 'pay 10');
  });

  test('the next state gets the file that was attached, not one that lay in its place', async () => {
    const box = new Sandbox({
      ...oneAsk('upload_slots="order"'),
      'w/END.sh': say('<result>$(cat "$RAYMOND_TASK_FOLDER/asks/$RAYMOND_ASK_ID/order")</result>'),
      order: 'pay 10',
    });
    const shown = await pause(box);
    const path = `.raymond/tasks/${shown.run_id}/main/asks/${shown.asking.ask_id}/order`;
    box.write({ [path]: 'pay 99' });
    expectResult(await answer(box, shown, 'yes', ['--attach', 'order']), 'pay 10');
    expect(box.read(`${path}.changed`)).toBe('pay 99');
  });

  test.each([
    ['missing.pdf', 'is not a file'],
    ['link', 'outside the task folder'],
  ])('display_files="%s" is an error', async (file, message) => {
    const box = new Sandbox({ ...oneAsk(`display_files="${file}"`), '.raymond/tasks/r/main/.keep': '', secret: '' });
    symlinkSync(box.path('secret'), box.path('.raymond/tasks/r/main/link'));
    expectError(await box.ray(['w', '--on-ask=pause', '--workflow-id', 'r']), message);
  });

  test('a 1 MB question reaches a slow reader whole', async () => {
    const box = new Sandbox({
      ...oneAsk(),
      'w/START.sh': 'printf \'<ask next="END">\'; head -c 1000000 /dev/zero | tr "\\0" q; printf "</ask>"',
    });
    const pipeline = '"$@" w --on-ask=pause | (sleep 1; cat); exit "${PIPESTATUS[0]}"';
    const exit = await box.start('bash', ['-c', pipeline, '-', process.execPath, rayBin]).exit;
    expect([exit.code, exit.json.asking.prompt.length]).toEqual([2, 1_000_000]);
  });
});

import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { startDaemon } from '../../support/daemon.js';
import { startProxy } from '../../support/proxy.js';
import { rayBin, repository, Sandbox } from '../../support/sandbox.js';

const QUESTION = '"; touch pwned; $(touch pwned) `touch pwned` <!channel>';
const ASKS = {
  'w/1_ASK.sh': '"$RAYMOND_BIN" emit ask "$RAYMOND_INPUT" --options yes,no',
  'w/2_END.sh': '[ "$RAYMOND_INPUT" = yes ] && echo shipped',
};
const APPEND = 'command = "cat >> heard"';

function project(notify: string, files = {}) {
  const box = new Sandbox({ ...ASKS, ...files, '.raymond/config.toml': `[raymond.notify]\n${notify}` });
  box.env.RAYMOND_STATE_DIR = box.path('state');
  const lines = (file: string) => (box.exists(file) ? box.read(file).split('\n').slice(0, -1) : []);
  const waiting = () => readdirSync(box.path('state/outbox')).filter((name) => name !== 'owners');
  return {
    box,
    ask: (input = QUESTION) => box.ray(['w', '--on-ask=pause', '--input', input]),
    heard: () => lines('heard').map((line) => JSON.parse(line)),
    log: () => lines('state/notifications.log'),
    delivered: () => expect.poll(waiting).toEqual([]),
  };
}

/** Answers with these statuses in turn, and then 200. */
async function webhook(...statuses: number[]) {
  const received = [];
  const server = createServer(async (request, response) => {
    received.push({ key: request.headers['idempotency-key'], body: await json(request) });
    response.writeHead(statuses.shift() ?? 200, { location: '/elsewhere' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { received, setting: `webhook = "http://127.0.0.1:${server.address().port}/secret"` };
}

test('a command hears once of each ask, completion and failure, with the text as data', async () => {
  const { box, ask, heard, delivered } = project(`${APPEND}\nbase_url = "https://ray.example/"`);
  for (const answer of ['yes', 'no']) {
    const { run_id } = (await ask()).json;
    await box.ray(['--resume', run_id]);
    await box.ray(['--resume', run_id, '--input', answer]);
  }
  await delivered();
  const [{ run_id, ask: first, url, text }] = heard();
  expect(heard()).toMatchObject([
    { version: 1, event: 'ask', workflow_id: 'w', ask: { prompt: QUESTION, options: ['yes', 'no'] } },
    { event: 'completed', result: 'shipped', url: `https://ray.example/#/runs/${run_id}` },
    { event: 'ask' },
    { event: 'failed', error: { code: 'script_failed' } },
  ]);
  expect(url).toBe(`https://ray.example/#/runs/${run_id}/asks/${first.ask_id}`);
  expect([text, box.exists('pwned')]).toEqual([`${run_id} is waiting for an answer: ${url}`, false]);
});

test('ray exits and closes its output while a delivery is still going on', async () => {
  const { box, ask, heard, delivered } = project(
    `command = "until [ -e go ] || [ ! -e w ]; do sleep 0.1; done; cat >> heard"\ntimeout = 100`,
  );
  expect([(await ask('x'.repeat(20_000))).code, heard()]).toEqual([2, []]);
  box.write({ go: '' });
  await delivered();
  expect(heard()).toMatchObject([{ truncated: true, ask: { prompt: 'x'.repeat(16_000) } }]);
});

test('a webhook is tried again after a passing fault, under the same id, and the log keeps its path secret', async () => {
  const { received, setting } = await webhook(503);
  const { ask, log, delivered } = project(setting);
  await ask();
  await delivered();
  expect(received).toEqual([received[0], { key: received[0].body.id, body: received[0].body }]);
  expect(log()).toEqual([
    expect.stringMatching(/the webhook at http:\/\/127.0.0.1:\d+: it answered 503. Trying again/),
  ]);
});

test('a webhook goes through http_proxy, unless no_proxy lists its host', async () => {
  const [{ received, setting }, proxy] = [await webhook(), await startProxy()];
  const { box, ask, delivered } = project(setting);
  box.env.http_proxy = proxy.url;
  await ask();
  await delivered();
  expect([proxy.requests, received]).toEqual([[expect.stringMatching(/^POST http:.*\/secret$/)], []]);
  box.env.no_proxy = '127.0.0.1';
  await ask();
  await delivered();
  expect([proxy.requests.length, received.length]).toEqual([1, 1]);
});

test.each([404, 302])('a webhook that answers %i is given up at once, and the command still hears', async (status) => {
  const { received, setting } = await webhook(status);
  const { ask, heard, log, delivered } = project(`${setting}\n${APPEND}`);
  await ask();
  await delivered();
  expect([received.length, heard().length, log()]).toEqual([1, 1, [expect.stringContaining(`${status}. Given up.`)]]);
});

test.each([
  ['command = "echo no token >&2; exit 3"\nretries = 1', ['code 3 (no token). Trying', 'code 3 (no token). Given up']],
  ['command = "sleep 600"\nretries = 0\ntimeout = 0.2', ['it timed out. Given up']],
])('a failing command is logged and leaves the run alone: %s', async (settings, lines) => {
  const { ask, log, delivered } = project(settings);
  expect((await ask()).code).toBe(2);
  await delivered();
  expect(log()).toEqual(lines.map((line) => expect.stringContaining(line)));
});

test('a burst of asks is delivered whole and in order, past a damaged file in the outbox', async () => {
  const { box, heard, log, delivered } = project(APPEND, {
    'many/START.sh': 'for n in $(seq 20); do echo "<fork>ASK</fork>"; done; echo "<join>ASK</join>"',
    'many/ASK.sh': `echo '<ask next="ASK">Well?</ask>'`,
    'state/outbox/0.json': '{',
  });
  const { asking, pending } = (await box.ray(['many', '--on-ask=pause'])).json;
  await delivered();
  expect(heard().map(({ ask }) => ask.ask_id)).toEqual([asking, ...pending].map(({ ask_id }) => ask_id));
  expect([heard().length, log()]).toEqual([20, [expect.stringContaining('outbox/0.json cannot be read')]]);
});

test("the daemon's runs notify wherever they work, with a link to it for as long as it lives", async () => {
  const { box, ask, heard } = project(`${APPEND}\n[raymond.serve]\nport = 9100`, { 'w/workflow.yaml': 'name: W' });
  const daemon = await startDaemon(box, ['--root', '.', '--workdir', box.home]);
  await daemon.start('w', { input: 'Well?' });
  await expect.poll(heard).toHaveLength(1);
  await daemon.stop('SIGKILL');
  await ask();
  await expect.poll(() => heard().map(({ url }) => new URL(url).origin)).toEqual([daemon.url, 'http://127.0.0.1:9100']);
});

test('the library notifies too, but not of a blank result where silence is allowed, or of events left out', async () => {
  const { box, ask, heard, delivered } = project(`${APPEND}\nevents = ["completed"]`, {
    'echo/1_SAY.sh': 'echo "<result>$RAYMOND_INPUT</result>"',
  });
  await ask();
  const script = `const ray = new (require(process.argv[1]).Ray)();
    const start = (runId, input, labels) => ray.start({ workflow: 'echo', runId, input, labels });
    start('quiet', ' ', { silent: 'allowed' }).then(() => start('news', 'x', { silent: 'allowed' }))
      .then(() => start('blank', ' ')).then(() => process.exit(0));`;
  expect((await box.start(process.execPath, ['-e', script, join(repository, 'dist/index.js')]).exit).code).toBe(0);
  await delivered();
  expect(heard().map(({ run_id }) => run_id)).toEqual(['news', 'blank']);
});

test('a wrong setting stops a new run, but not an answer from the library', async () => {
  const { box, ask, log } = project('');
  const { run_id } = (await ask()).json;
  expect(box.exists('state/outbox')).toBe(false);
  box.write({ '.raymond/config.toml': '[raymond.notify]\nwebhook = "example.com"' });
  expect(await ask()).toMatchObject({ code: 1, stderr: expect.stringContaining('raymond.notify.webhook must be') });
  const script = `new (require(process.argv[1]).Ray)().answer(process.argv[2], { text: 'yes' })
    .then(({ result }) => console.log(result));`;
  const answered = await box.start(process.execPath, ['-e', script, join(repository, 'dist/index.js'), run_id]).exit;
  expect(answered.stdout).toBe('shipped\n');
  expect(log()).toEqual([expect.stringContaining('no notifications are sent')]);
});

test.each(['before', 'after'])('a kill just %s an ask is recorded neither loses nor invents its news', async (when) => {
  const kill = "if (String(bytes).includes('askId')) process.kill(process.pid, 'SIGKILL');";
  const { box, heard, delivered } = project(APPEND, {
    'kill.cjs': `const fs = require('fs'), { writeSync } = fs;
      fs.writeSync = (fd, bytes, ...rest) => {
        ${when === 'before' ? kill : ''}
        const count = writeSync(fd, bytes, ...rest);
        ${kill}
        return count;
      };
      require('module').syncBuiltinESMExports();`,
  });
  const args = ['-r', './kill.cjs', rayBin, 'w', '--on-ask=pause', '--input', 'Well?'];
  expect((await box.start(process.execPath, args).exit).code).toBe(null);
  await delivered();
  const open = (await box.ray(['asks', '--json'])).json.map(({ ask_id }) => ask_id);
  expect([open.length, heard().map(({ ask }) => ask.ask_id)]).toEqual([when === 'after' ? 1 : 0, open]);
});

/** Until the file `go` exists a try hangs, with its deliverer's pid and its own in `stuck`. */
const TELL = `[ -e go ] || echo $PPID $$ > stuck
  while [ -d w ] && [ ! -e go ]; do sleep 0.1; done
  echo "[$CHANNEL]" >> told; [ -n "$CHANNEL" ] || [ ! -e strict ]`;

function twoProjects() {
  const settings = "command = '. ./tell.sh'\ntimeout = 100";
  const files = { ...ASKS, 'tell.sh': TELL, '.raymond/config.toml': `[raymond.notify]\n${settings}` };
  const inB = Object.entries(files).map(([name, text]) => [`../b/${name}`, text]);
  const a = project(settings, { ...files, ...Object.fromEntries(inB) });
  const { box } = a;
  const ask = (cwd: string, CHANNEL: string) =>
    box.ray(['w', '--on-ask=pause', '--input', 'Well?'], { cwd, env: { CHANNEL } });
  const told = (cwd: string) => expect.poll(() => box.exists(`${cwd}/told`) && box.read(`${cwd}/told`));
  const stuck = () => expect.poll(() => box.exists('stuck') && box.read('stuck')).toMatch(/\n/);
  async function kill() {
    await stuck();
    for (const pid of box.read('stuck').split(' ')) process.kill(Number(pid), 'SIGKILL');
    box.write({ go: '', '../b/go': '' });
  }
  return { ...a, ask, told, stuck, kill };
}

test('each command has the environment of its own ray, in order, and none of that is on disk', async () => {
  const { box, ask, told, stuck, delivered } = twoProjects();
  box.write({ '../b/go': '' });
  await ask('.', 'channel-of-a');
  await stuck();
  await ask('.', 'channel-changed');
  await ask('../b', 'channel-of-b');
  await told('../b').toBe('[channel-of-b]\n');
  expect((await box.start('grep', ['-r', 'channel-', 'state']).exit).code).toBe(1);
  box.write({ go: '' });
  await delivered();
  expect(box.read('told')).toBe('[channel-of-a]\n[channel-changed]\n');
});

test.each(['daemon', 'resume'])('what a killed deliverer left is sent by the next %s', async (by) => {
  const { box, ask, told, kill, delivered } = twoProjects();
  const { run_id } = (await ask('.', 'old')).json;
  await kill();
  const options = { env: { CHANNEL: 'new' } };
  await (by === 'daemon' ? startDaemon(box, [], options) : box.ray(['--resume', run_id], options));
  await told('.').toBe('[new]\n');
  await delivered();
});

test('another project tries a command that was left without its own variables, and leaves it if that fails', async () => {
  const { box, ask, told, kill, log, delivered } = twoProjects();
  const { run_id } = (await ask('.', 'a')).json;
  await kill();
  box.write({ strict: '' });
  await ask('../b', 'b');
  await expect.poll(log).toEqual([expect.stringContaining('waits for the next ray there')]);
  await ask('../b', 'b');
  await box.ray(['--resume', run_id], { env: { CHANNEL: 'a2' } });
  await delivered();
  await told('.').toBe('[]\n[a2]\n');
});

test("a run's id that is used again after ray gc gives new notification ids", async () => {
  const { box, heard, delivered } = project(APPEND, { 'once/1_SAY.sh': 'echo hello' });
  await box.ray(['once', '--workflow-id', 'nightly']);
  await box.ray(['gc', 'nightly']);
  await box.ray(['once', '--workflow-id', 'nightly']);
  await delivered();
  expect(heard().map(({ run_id }) => run_id)).toEqual(['nightly', 'nightly']);
  expect(heard()[1].id).not.toBe(heard()[0].id);
});

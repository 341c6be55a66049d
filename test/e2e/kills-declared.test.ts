import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { attempt } from '../../src/base/error.js';
import { liveness } from '../../src/process/identity.js';
import { type Exit, Sandbox } from '../support/sandbox.js';
import { SEED } from '../support/seed.js';

/** `KILLS=1000 npm test -- e2e/kills` for the long version. */
const KILLS = Number(process.env.KILLS ?? 30);

const md = (settings, body) => `---\n${settings}\n---\n${body}`;
const takeEvent = '# ray: {wait: {event: ci}, save_as: log}\nsleep 0.02; echo "$RAYMOND_VAR_LOG $RAYMOND_INPUT"';

// The backend repeats its prompt, so the result holds every value, event and steering text as often as it was applied.
const WORKFLOW = {
  'w/workflow.yaml': 'backend: {name: command, options: {command: [cat]}}\ninputs: {n: {type: integer}}\n',
  'w/1_FLAKY.sh': '# ray: {retries: 2, retry_delay: 20ms, on_error: 2_COUNT}\nsleep 0.02; exit 1',
  'w/2_COUNT.sh': `# ray: {wait: 30ms, save_as: n, next: 2_COUNT, max_visits: 3, on_limit: 3_ASK}
sleep 0.02; echo $((RAYMOND_VAR_N + 1))`,
  'w/3_ASK.md': md('ask: true\nsave_as: log', 'First?'),
  'w/4_EARLY.sh': takeEvent,
  'w/5_AWAITED.sh': takeEvent,
  'w/6_NEVER.sh': '# ray: wait: {event: ci, timeout: 30ms, timeout_next: 7_SAY}\necho "<result>a third event</result>"',
  'w/7_SAY.md': md('save_as: said', '{{vars.n}} {{vars.log}}'),
  'w/8_ASK.md': md('ask: true', 'Second?'),
  'w/9_SAY.md': '{{vars.said}} {{input}}',
  'w/10_END.md': '{{input}}.',
};
const steered = (text) => `\n\nThe person who runs this workflow says: ${text}`;
const RESULT = `13 yes early awaited${steered('left')} again${steered('right')}.\n`;

class Killer {
  readonly kills = { callers: 0, background: 0 };
  private readonly callers = new Set<number>();
  private readonly numbers = fc.sample(fc.nat(999), { seed: SEED, numRuns: 10_000, unbiased: true });
  private drawn = 0;
  /** How long each call took last time, so that kills land all through it on any machine. */
  private readonly spans = new Map<string, number>();

  get wantsMore(): boolean {
    return this.kills.callers + this.kills.background < KILLS;
  }

  /** Repeats a call, as a careful caller would, until it has an outcome. Each gets only a few kills, so that all get some. */
  async call(box: Sandbox, name: string, args: () => string[]): Promise<Exit> {
    const span = this.spans.get(name) ?? 500;
    const began = Date.now();
    for (let tries = 1; ; tries++) {
      const { child, exit: exited } = box.startRay(args());
      this.callers.add(child.pid);
      const later = (kill: () => void) => setTimeout(() => this.wantsMore && kill(), this.random() * span);
      const timers = [
        ...(tries <= 3 ? [later(() => child.kill('SIGKILL'))] : []),
        later(() => this.killBackground(join(box.env.RAYMOND_STATE_DIR, 'runs/r'))),
      ];
      const exit = await exited;
      for (const timer of timers) clearTimeout(timer);
      this.callers.delete(child.pid);
      if (exit.code === null) this.kills.callers += 1;
      if (exit.code === null || exit.code === 3) continue;
      expect(exit.code, exit.stderr).not.toBe(1);
      this.spans.set(name, (Date.now() - began) / Math.sqrt(tries));
      return exit;
    }
  }

  private killBackground(runFolder: string): void {
    const owner = attempt(() => ownerOf(runFolder));
    if (!owner || this.callers.has(owner.pid) || liveness(owner) !== 'alive') return;
    if (attempt(() => process.kill(owner.pid, 'SIGKILL'))) this.kills.background += 1;
  }

  private random(): number {
    return this.numbers[this.drawn++ % this.numbers.length] / 1000;
  }
}

function ownerOf(runFolder: string) {
  const last = Math.max(...readdirSync(join(runFolder, 'owners')).map(Number).filter(Number.isInteger));
  return JSON.parse(readFileSync(join(runFolder, 'owners', String(last)), 'utf8').split('\n')[0]).identity;
}

async function runOnce(killer: Killer, detach: string[]) {
  const box = new Sandbox(WORKFLOW);
  box.env.RAYMOND_STATE_DIR = join(box.root, 'state');
  const folder = join(box.root, 'state/runs/r');
  const call = (text: string, args: string[]) => killer.call(box, text, () => args);
  const answer = ({ json }: Exit, text) =>
    call(text, ['--resume', 'r', '--ask-id', json.asking.ask_id, '--input', text, ...detach]);
  const signal = (text) => call(text, ['signal', 'r', 'ci', '--input', text, '--id', text, ...detach]);
  const steer = (text) => call(text, ['steer', 'r', text, '--id', text]);
  const start = ['w', '--on-ask=pause', '--workflow-id', 'r', '--var', 'n=10'];
  const first = await killer.call(box, 'start', () => [...(existsSync(folder) ? ['--resume', 'r'] : start), ...detach]);
  await Promise.all([signal('early'), steer('left')]);
  const [, second] = await Promise.all([signal('awaited'), answer(first, 'yes')]);
  await steer('right');
  expect((await answer(second, 'again')).stdout).toBe(RESULT);
  const lines = readFileSync(join(folder, 'journal.jsonl'), 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line));
}

test(`${KILLS} kills, with and without --detach, lose and repeat no retry, wait, event, value or steering text`, {
  timeout: 0,
}, async () => {
  const killer = new Killer();
  let runs = 0;
  for (; killer.wantsMore || runs < 2; runs++) {
    const events = await runOnce(killer, runs % 2 === 0 ? ['--detach=60'] : []);
    const all = (type) => events.filter((event) => event.type === type);
    expect(all('step_failed').map(({ stepId, caught }) => [stepId, caught?.state])).toEqual([
      ['r.1', undefined],
      ['r.1', undefined],
      ['r.1', '2_COUNT.sh'],
    ]);
    expect(all('step_waiting').map(({ waiting }) => waiting.for)).toEqual([
      ...Array(3).fill('time'),
      ...Array(3).fill('event'),
    ]);
    expect(all('signal_received').map(({ id }) => id)).toEqual(['early', 'awaited']);
    expect(all('step_finished').flatMap((event) => event.steered ?? [])).toEqual(
      all('steer_received').map(({ seq }) => seq),
    );
    const timers = events.filter((event) => event.retryAt ?? event.waiting?.ms);
    const ends = all('wait_ended').filter((event) => !event.signal);
    expect(ends.map((end, n) => end.at >= (timers[n].retryAt ?? timers[n].at + timers[n].waiting.ms))).toEqual(
      Array(6).fill(true),
    );
  }
  const { callers, background } = killer.kills;
  console.info(`${callers} kills of callers and ${background} of background processes in ${runs} runs, seed ${SEED}`);
});

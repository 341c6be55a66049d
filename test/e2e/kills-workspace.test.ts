import { appendFileSync, chmodSync, existsSync, readFileSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { attempt } from '../../src/base/error.js';
import { git, initRepository } from '../support/repository.js';
import { type Exit, Sandbox } from '../support/sandbox.js';
import { SEED } from '../support/seed.js';

/** `KILLS=1000 npm test -- e2e/kills` for the long version. */
const KILLS = Number(process.env.KILLS ?? 30);
const KILLS_PER_CALL = 5;
const RUNS_PER_REPOSITORY = 3;

/** A line of shell that makes this a moment to aim a kill at. */
const moment = (name) => `echo "moment: ${name}" >> "$GIT_TRACE"; sleep 0.02`;
const append = (line) => `echo ${line} >> a.txt; ${moment('script')}; echo ${line} >> "$NEW_FILE"`;

// A run edits, asks and lands, again and again, until a change is dropped.
const WORKFLOW = {
  'a.txt': 'first\n',
  'w/workflow.yaml': 'id: w\nworkspace: worktree\n',
  'w/1_EDIT.sh': `${append('one')}\n${append('two')}`,
  'w/2_COMMIT.sh': `set -e\n${append('three')}\ngit commit -qanm own\n${append('four')}`,
  'w/3_ASK.md': '---\nask: { options: [merge, drop], diff: true }\nnext: { merge: 4_LAND, drop: result }\n---\nMerge?',
  'w/4_LAND.md': '---\nland: true\nnext: 1_EDIT\n---\nThe change',
};
const EDITS = 'one\ntwo\nthree\nfour\n';

/** Aims by git's trace, not by the clock, so that kills land all through ray's work on any machine, and none in Node's start. */
class Killer {
  readonly kills = { alone: 0, group: 0 };
  /** How many kills came after each git command, script or hook had begun. */
  readonly after: Record<string, number> = {};
  private readonly numbers = fc.sample(fc.nat(999), { seed: SEED, numRuns: 100_000, unbiased: true });
  private drawn = 0;
  /** The most moments that each kind of call has had. */
  private readonly spans = new Map<string, number>();

  get wantsMore(): boolean {
    return this.kills.alone + this.kills.group < KILLS;
  }

  random(): number {
    return this.numbers[this.drawn++ % this.numbers.length] / 1000;
  }

  /** Repeats a call, as a careful caller would, until it has an outcome. */
  async call(box: Sandbox, kind: string, args: () => string[]): Promise<Exit> {
    const trace = join(box.root, 'trace');
    const moments = () => readFileSync(trace, 'utf8').match(/(?<=built-in: git |moment: )\S+/g) ?? [];
    for (let tries = 1; ; tries++) {
      const isDue = tries <= KILLS_PER_CALL && this.wantsMore ? this.aim(kind) : () => false;
      const [delay, how] = [this.random() * 20, this.random() < 0.5 ? 'alone' : 'group'];
      writeFileSync(trace, '');
      const { child, exit: exited } = box.startRay(args(), { env: { GIT_TRACE: trace }, detached: true });
      let last = '';
      let timer: NodeJS.Timeout;
      const kill = () => {
        last = moments().at(-1);
        attempt(() => process.kill(how === 'group' ? -child.pid : child.pid, 'SIGKILL'));
      };
      const watcher = watch(trace, () => {
        if (isDue(moments())) timer ??= setTimeout(kill, delay);
      });
      const exit = await exited;
      watcher.close();
      clearTimeout(timer);
      if (exit.code !== null) {
        this.spans.set(kind, Math.max(this.spans.get(kind) ?? 0, moments().length));
        return exit;
      }
      this.kills[how] += 1;
      this.after[last] = (this.after[last] ?? 0) + 1;
    }
  }

  /** A landing's commit and its move of the branch are short and matter most, so they get more than their share. */
  private aim(kind: string): (moments: string[]) => boolean {
    const near = kind === 'merge' && ['commit', 'merge'][Math.floor(this.random() * 5)];
    const count = this.random() * (near ? 3 : (this.spans.get(kind) ?? 40));
    const start = (moments) => (near ? moments.indexOf(near) : 0);
    return (moments) => start(moments) >= 0 && moments.length - start(moments) > count;
  }
}

/** A repository, and what its branch should hold. */
class Checkout {
  readonly box = new Sandbox(WORKFLOW);
  readonly files = { 'a.txt': WORKFLOW['a.txt'] };
  readonly subjects = ['First'];

  constructor() {
    this.box.env.RAYMOND_STATE_DIR = join(this.box.root, 'state');
    initRepository(this.box);
    this.box.write({ '.git/hooks/pre-commit': `#!/bin/sh\n${moment('hook')}\n` });
    chmodSync(this.box.path('.git/hooks/pre-commit'), 0o755);
  }

  commitOwnWork(): void {
    const name = `user${this.subjects.length}.txt`;
    this.files[name] = 'mine\n';
    this.box.write({ [name]: 'mine\n' });
    git(this.box, ['add', name]);
    git(this.box, ['commit', '--quiet', '--no-verify', '-m', name]);
    this.subjects.unshift(name);
  }

  check(): void {
    const { box, files, subjects } = this;
    expect(git(box, ['log', '--format=%s', 'main']).split('\n')).toEqual(subjects);
    // The reflog would also show a landing that was taken back.
    expect(git(box, ['log', '--walk-reflogs', '--format=%s', 'main']).split('\n')).toEqual(subjects);
    expect(git(box, ['status', '--porcelain', '--branch'])).toBe('## main');
    const names = git(box, ['ls-files', ':!w']).split('\n');
    expect(Object.fromEntries(names.map((name) => [name, box.read(name)]))).toEqual(files);
  }
}

async function runOnce(killer: Killer, checkout: Checkout, runId: string, done: Record<string, number>) {
  const { box, files, subjects } = checkout;
  const newFile = `${runId}.txt`;
  box.env.NEW_FILE = newFile;
  const journal = join(box.env.RAYMOND_STATE_DIR, 'runs', runId, 'journal.jsonl');
  const answer = (kind, { json }: Exit, text) =>
    killer.call(box, kind, () => ['--resume', runId, '--ask-id', json.asking.ask_id, '--input', text]);
  const worktree = () => git(box, ['for-each-ref', '--format=%(worktreepath)', `refs/heads/ray/${runId}`]);
  const withLines = (old, lines) => ({ 'a.txt': old['a.txt'] + lines, [newFile]: (old[newFile] ?? '') + lines });
  const expectWorktree = (change) => {
    for (const name in change) expect(readFileSync(join(worktree(), name), 'utf8')).toBe(change[name]);
  };

  let change = withLines(files, EDITS);
  let exit = await killer.call(box, 'start', () =>
    existsSync(journal) ? ['--resume', runId] : ['w', '--on-ask=pause', '--workflow-id', runId],
  );
  for (;;) {
    expect(exit.code, exit.stdout + exit.stderr).toBe(2);
    const { diff } = exit.json.asking;
    expect(diff.files.map(({ path }) => path)).toEqual(['a.txt', newFile]);
    for (const name in change) expect(`${git(box, ['show', `${diff.tree}:${name}`])}\n`).toBe(change[name]);
    expectWorktree(change);
    checkout.check();

    if (killer.random() < 0.3) checkout.commitOwnWork();
    const [isEdited, option] = [killer.random() < 0.25, killer.random() < 0.65 && killer.wantsMore ? 'merge' : 'drop'];
    if (isEdited) {
      for (const name in change) appendFileSync(join(worktree(), name), 'by hand\n');
      change = withLines(change, 'by hand\n');
      done.edits += 1;
      exit = await answer('outdated', exit, option);
      continue;
    }
    exit = await answer(option, exit, option);
    if (option === 'drop') break;
    Object.assign(files, change);
    subjects.unshift('The change');
    change = withLines(files, EDITS);
    done.landings += 1;
  }
  expect(exit.code, exit.stderr).toBe(0);
  expectWorktree(change);
  checkout.check();
  const fsck = await box.start('git', ['fsck', '--strict', '--no-dangling']).exit;
  expect({ ...fsck }).toEqual({ code: 0, stdout: '', stderr: '' });
}

test(`${KILLS} kills lose and repeat no edit, and land only what was approved, once`, { timeout: 0 }, async () => {
  const killer = new Killer();
  const done = { runs: 0, landings: 0, edits: 0 };
  let checkout: Checkout;
  for (; killer.wantsMore; done.runs++) {
    if (done.runs % RUNS_PER_REPOSITORY === 0) checkout = new Checkout();
    await runOnce(killer, checkout, `r${done.runs}`, done);
  }
  console.info(JSON.stringify({ seed: SEED, ...killer.kills, ...done, after: killer.after }));
});

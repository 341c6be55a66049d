import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Exit, Sandbox } from '../support/sandbox.js';
import { SEED } from '../support/seed.js';
import { isAlive } from '../support/workflows.js';

/** `KILLS=1000 npm test -- e2e/kills` for the long version. */
const KILLS = Number(process.env.KILLS ?? 30);

// Each try of a step notes its id and how long the journal was, and leaves a child that only ray can end.
const PROLOGUE = `echo "$RAYMOND_STEP_ID $(wc -l < "$JOURNAL")" >> tries
sleep 600 >/dev/null 2>&1 & child=$!; echo $child >> pids; sleep 0.02
`;
const state = (output: string) => `${PROLOGUE}kill $child\ncat <<END\n${output}\nEND\n`;

const WORKFLOW = {
  'w/START.sh': state('<fork n="1">WORK</fork><fork n="2">WORK</fork><fork n="3">WORK</fork><join>GATE</join>'),
  'w/WORK.sh': state('<call return="BACK">ASK</call>'),
  'w/ASK.sh': state('<ask next="GOT">item $n</ask>'),
  'w/GOT.sh': state('<result>$RAYMOND_INPUT</result>'),
  'w/BACK.sh': state('<result>$n=$RAYMOND_INPUT</result>'),
  'w/GATE.sh': `echo "$RAYMOND_INPUT" > joined\n${state('<function-workflow return="END">../child</function-workflow>')}`,
  'w/END.sh': state('<result>[$(cat joined),"$RAYMOND_INPUT"]</result>'),
  'child/START.sh': state('<ask next="OUT">gate</ask>'),
  'child/OUT.sh': state('<result>$RAYMOND_INPUT</result>'),
};
const RESULT = [[1, 2, 3].map((n) => ({ agent_id: `main_work${n}`, result: `${n}=re item ${n}` })), 're gate'];

test(`${KILLS} kills at random moments lose no answer, repeat no recorded step and leave no process`, {
  timeout: 0,
}, async () => {
  const random = fc.sample(fc.nat(999), { seed: SEED, numRuns: KILLS * 30, unbiased: true });
  let kills = 0;
  let runs = 0;
  while (kills < KILLS) {
    const box = new Sandbox(WORKFLOW);
    const journal = join(box.root, 'state/runs/r/journal.jsonl');
    Object.assign(box.env, { RAYMOND_STATE_DIR: join(box.root, 'state'), JOURNAL: journal });
    let answering: string[] = [];
    let exit: Exit;
    // Scaled to how long a call takes here and now, so that kills land all through it on any machine.
    let span = 300;
    do {
      const args = existsSync(journal)
        ? ['--resume', 'r', ...answering]
        : ['w', '--on-ask=pause', '--workflow-id', 'r'];
      const began = Date.now();
      const { child, exit: exited } = box.startRay(args);
      const delay = (random.pop() / 1000) * span;
      const timer = kills < KILLS ? setTimeout(() => child.kill('SIGKILL'), delay) : undefined;
      exit = await exited;
      clearTimeout(timer);
      if (exit.code === null) {
        kills += 1;
        span *= 1.1;
        continue;
      }
      span = Math.max(span * 0.8, (Date.now() - began) * 1.5);
      expect(exit.code, exit.stderr).not.toBe(1);
      expect(box.read('pids').trim().split('\n').filter(isAlive)).toEqual([]);
      if (exit.code === 2)
        answering = ['--ask-id', exit.json.asking.ask_id, '--input', `re ${exit.json.asking.prompt}`];
    } while (exit.code !== 0);
    runs += 1;

    expect(exit.json).toEqual(RESULT);
    const events = readFileSync(journal, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const finished = events.filter((event) => event.type === 'step_finished');
    const recordedAt = new Map(finished.map((event) => [event.stepId, event.seq]));
    expect([finished.length, recordedAt.size]).toEqual([17, 17]);
    for (const [stepId, length] of box
      .read('tries')
      .trim()
      .split('\n')
      .map((line) => line.split(' '))) {
      // A try that is ended while it counts leaves no number.
      expect(Number(length ?? 0)).toBeLessThan(recordedAt.get(stepId));
    }
    expect(events.filter((event) => event.type === 'ask_answered')).toHaveLength(4);
    expect(readdirSync(join(box.root, 'state/runs'))).toEqual(['r']);
  }
  console.info(`${kills} kills in ${runs} runs, seed ${SEED}`);
});

import { checked, RAY } from '../harness/scratch.mjs';

/** @import { Comparison } from '../harness/compare.mjs' */
/** @import { Sample } from '../harness/scratch.mjs' */

const NUMBERS = Array.from({ length: 1000 }, (_, index) => index + 1);

/** @type {Comparison} */
export const lint = {
  work: '`ray lint` on 1,000 states with frontmatter',
  goal: { ms: 1000 },
  runs: 5,
  prepare(bench) {
    const scratch = bench.scratch(Object.fromEntries(NUMBERS.map((n) => [`large/${stateName(n)}`, state(n)])));
    /** The last state leads nowhere, and that must be the only finding. @returns {Promise<Sample>} */
    async function run() {
      const exit = await scratch.run([...RAY, 'lint', 'large', '--json'], 1);
      const files = exit.stdout.match(/(?<="file": ")[^"]*/g);
      return checked(exit, files, stateName(NUMBERS.length));
    }
    return [{ name: 'ray', role: 'subject', run }];
  },
};

/** @type {Comparison} */
export const skills = {
  work: '`ray skill list` on 1,000 skills',
  goal: { ms: 500 },
  runs: 5,
  prepare(bench) {
    const scratch = bench.scratch(
      Object.fromEntries(NUMBERS.map((n) => [`.raymond/skills/skill-${n}/SKILL.md`, skill(n)])),
    );
    /** @returns {Promise<Sample>} */
    async function run() {
      const exit = await scratch.run([...RAY, 'skill', 'list']);
      return checked(exit, exit.stdout.match(/^skill-(\d+) .*1\.\1\.0 .*ready/gm)?.length, NUMBERS.length);
    }
    return [{ name: 'ray', role: 'subject', run }];
  },
};

/** @param {number} n @returns {string} */
function stateName(n) {
  return n === 1 ? 'START.md' : `PART_${n}.md`;
}

/** @param {number} n @returns {string} */
function state(n) {
  return `---
model: haiku
timeout: 120
allowed_transitions:
  - { tag: goto, target: ${stateName(n + 1)} }
  - { tag: result }
---
Review part ${n} of the report. If more is left, reply <goto>${stateName(n + 1)}</goto>.
Otherwise reply <result>what you found</result>.
`;
}

/** @param {number} n @returns {string} */
function skill(n) {
  return `---
name: skill-${n}
description: Drafts report ${n}. Use it when someone asks for a summary of the week.
version: 1.${n}.0
tags: [writing, reports]
---
${'Group the changes by what a reader would notice.\n'.repeat(20)}`;
}

// Counts the reviews, so that the loop ends. A step that is tried again has the same id, and counts once.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const MAX_ROUNDS = 3;

const rounds = join(process.env.RAYMOND_TASK_FOLDER, 'rounds');
mkdirSync(rounds, { recursive: true });
writeFileSync(join(rounds, process.env.RAYMOND_STEP_ID), '');

if (readdirSync(rounds).length <= MAX_ROUNDS) console.log('<function return="4_REVISE">3_REVIEW</function>');
else console.log(`<result>NOT PASSED: ${MAX_ROUNDS} reviews each found faults.</result>`);

// Starts one agent for each area, and waits for them all. They share this task folder, where the proposal is kept.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';

copyFileSync(process.env.RAYMOND_INPUT_FILE, join(process.env.RAYMOND_TASK_FOLDER, 'proposal.txt'));

for (const area of ['security', 'legal', 'finance']) {
  console.log(`<fork area="${area}" task="inherit">REVIEW.mjs</fork>`);
}
console.log('<join>2_REPORT.mjs</join>');

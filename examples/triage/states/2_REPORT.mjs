// A join gives the workers' results in the order of the forks, which is that of the items.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const items = JSON.parse(readFileSync(join(process.env.RAYMOND_TASK_FOLDER, 'items.json'), 'utf8'));
const workers = JSON.parse(readFileSync(process.env.RAYMOND_INPUT_FILE, 'utf8'));

const sorted = { bug: [], feature: [], question: [] };
for (const [index, { result }] of workers.entries()) sorted[result.trim()].push(items[index]);

console.log(`<result>${JSON.stringify(sorted).replaceAll('<', '\\u003c')}</result>`);

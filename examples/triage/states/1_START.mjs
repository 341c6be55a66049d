// Forks a worker for each line of the input, and waits for them all.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const lines = readFileSync(process.env.RAYMOND_INPUT_FILE, 'utf8').split('\n');
const items = lines.map((line) => line.trim()).filter(Boolean);
if (items.length === 0) {
  console.error('The input has no items. Give one to a line.');
  process.exit(1);
}
writeFileSync(join(process.env.RAYMOND_TASK_FOLDER, 'items.json'), JSON.stringify(items));

for (const item of items) {
  // As JSON with no ' or <, an item can neither end the attribute nor open a tag. This saves a "ray emit" for each.
  const quoted = JSON.stringify(item).replaceAll("'", '\\u0027').replaceAll('<', '\\u003c');
  console.log(`<fork input='${quoted}'>JUDGE</fork>`);
}
console.log('<join>2_REPORT</join>');

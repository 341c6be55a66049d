import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

if (process.env.RAYMOND_INPUT === 'approve') {
  const entry = readFileSync(join(process.env.RAYMOND_TASK_FOLDER, 'entry.txt'), 'utf8');
  appendFileSync('CHANGELOG.md', `- ${entry}\n`);
  console.log('<result>ADDED</result>');
} else console.log('<result>REJECTED</result>');

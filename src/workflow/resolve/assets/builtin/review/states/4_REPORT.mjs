import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { vars } from '../lib/step.mjs';

const rank = ({ severity }) => ['high', 'medium', 'low'].indexOf(severity);
const { base, size, empty } = vars.change;
const findings = (vars.checked?.findings ?? []).toSorted((a, b) => rank(a) - rank(b));

const json = JSON.stringify({ base, findings }, null, 2);
const file = join(process.env.RAYMOND_TASK_FOLDER, 'findings.json');
writeFileSync(file, `${json}\n`);

const count = `${findings.length || 'No'} ${findings.length === 1 ? 'finding' : 'findings'}`;
const text = [
  empty ? `Nothing differs from ${base}.` : `${count} against ${base} (${size}).`,
  ...findings.map(
    ({ severity, file, line, title, detail }) => `[${severity}] ${file}${line ? `:${line}` : ''}: ${title}\n${detail}`,
  ),
  `As JSON: ${file}`,
];
console.log(vars.format === 'json' ? json : text.join('\n\n'));

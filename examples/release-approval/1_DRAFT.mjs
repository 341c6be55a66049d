// Drafts the notes into the task folder, and has the sign-off workflow get them approved.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readHistory } from './lib/history.mjs';
import { run } from './lib/run.mjs';

const SECTIONS = [
  ['Added', /^(feat|add)\b/i],
  ['Fixed', /^(fix|mend|repair)\b/i],
  ['Changed', /^/],
];

const version = process.env.RAYMOND_INPUT?.trim().replace(/\s+/g, ' ') || 'Unreleased';
const { commits, extent } = readHistory();
const sectionOf = ({ subject }) => SECTIONS.find(([, pattern]) => pattern.test(subject))[0];

const paragraphs = [`# ${version}`, extent];
for (const [title] of SECTIONS) {
  const items = commits.filter((commit) => sectionOf(commit) === title);
  if (items.length === 0) continue;
  paragraphs.push(`## ${title}`, items.map(({ subject, hash }) => `- ${subject} (${hash})`).join('\n'));
}
writeFileSync(join(process.env.RAYMOND_TASK_FOLDER, 'draft.md'), `${paragraphs.join('\n\n')}\n`);

const ask = 'Publish these release notes?';
run(process.env.RAYMOND_BIN, ['emit', 'call-workflow', 'sign-off', '--return', '2_PUBLISH', '--input-file', '-'], ask);

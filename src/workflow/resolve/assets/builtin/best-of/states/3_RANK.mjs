import { fail, input, run, vars } from '../lib/step.mjs';

const all = JSON.parse(input).map(({ agent_id: id, result }) => ({ id, ...JSON.parse(result) }));
const ranked = all.filter(({ size }) => size).sort((a, b) => b.passed - a.passed || a.lines - b.lines);
const lost = all.filter(({ size }) => !size).map(({ id, failure }) => `${id} gave no change. ${failure ?? ''}`);
if (ranked.length === 0) fail(`No attempt gave a change.\n${lost.join('\n')}`);

const question = [
  `The attempts, ranked by whether \`${vars.job.test}\` passes and then by size:`,
  ...ranked.map(({ passed, size, backend, approach, patch }, index) =>
    [`${index + 1}. **Tests ${passed ? 'pass' : 'fail'}**${backend && ` (${backend})`}, ${size}.`, approach, patch]
      .map((line) => line.replace(/\s+/g, ' '))
      .join('\n   '),
  ),
  ...lost,
  'Which one do you want? You will see its diff before it is committed.',
].join('\n\n');

const ray = process.env.RAYMOND_BIN;
const options = [...ranked.keys()].map((index) => index + 1).join(',');
run(ray, ['emit', 'set', 'ranked', '--file', '-'], JSON.stringify(ranked));
run(ray, ['emit', 'ask', '--body-file', '-', '--options', `${options},drop`, '--next', '4_PICK'], question);

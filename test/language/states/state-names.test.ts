import { expect, test } from 'vitest';
import {
  defaultEntry,
  isStateFile,
  nextNumbered,
  numberOf,
  resolveTarget,
  stateKind,
  stemOf,
} from '../../../src/language/states/state-names.js';
import { didYouMean } from '../../../src/language/states/suggest.js';

const found = (state) => ({ kind: 'found', state });
const ambiguous = (...states) => ({ kind: 'ambiguous', states });

test('a file name gives a stem, a kind and a number', () => {
  const facts = (file) => [stemOf(file), stateKind(file), numberOf(file)];
  expect(facts('02_v1.2.md')).toEqual(['02_v1.2', 'prompt', 2]);
  expect(facts('2FA.mjs')).toEqual(['2FA', 'script', undefined]);
  expect(facts('order.json')).toEqual(['order.json', undefined, undefined]);
});

test('reserved, hidden and other files are no states', () => {
  const others = [
    'SKILL.md',
    'Readme.md',
    'agent.md',
    'AGENTS.md',
    'RUN.sh',
    'run.bat',
    'workflow.yaml',
    '._A.md',
    'x/A.md',
  ];
  expect(['RUN.md', 'run.ps1', ...others].filter(isStateFile)).toEqual(['RUN.md', 'run.ps1']);
});

test.each([
  ['A', 'A.md A.bat', false, found('A.md')],
  ['A', 'A.sh A.bat A.mjs', false, found('A.sh')],
  ['A', 'A.sh A.bat A.ps1', true, found('A.ps1')],
  ['A', 'A.bat A.mjs', true, found('A.bat')],
  ['A', 'A.md A.mjs', false, found('A.md')],
  ['A', 'A.bat A.mjs', false, found('A.mjs')],
  ['A.sh', 'A.md A.sh', false, found('A.sh')],
  ['v1.2', 'v1.2.md', false, found('v1.2.md')],
  ['A', 'A.md A.sh', false, ambiguous('A.md', 'A.sh')],
  ['A', 'A.md A.bat', true, ambiguous('A.md', 'A.bat')],
  ['A', 'A.ps1', false, { kind: 'other-platform', state: 'A.ps1' }],
  ['A.sh', 'A.sh', true, { kind: 'other-platform', state: 'A.sh' }],
  ['A.md', 'A.sh', false, { kind: 'missing' }],
  ['README', 'README.md', false, { kind: 'missing' }],
  ['../A', '../A.md', false, { kind: 'missing' }],
])('%s among %s (Windows: %s)', (target, files, windows, resolution) => {
  expect(resolveTarget(target, (file) => files.split(' ').includes(file), windows)).toEqual(resolution);
});

test.each([
  ['2_B.md', '1_A.md 10_D.md 2_B.md 9_C.md X.md', found('9_C.md')],
  ['1_A.md', '1_A.md 2_B.sh 2_B.bat 2_B.mjs', found('2_B.sh')],
  ['1_A.md', '1_A.md 2_B.md 02_C.md', ambiguous('02_C.md', '2_B.md')],
  ['1_A.md', '1_A.md 2_B.md 2_B.sh', ambiguous('2_B.md', '2_B.sh')],
  ['2_B.md', '1_A.md 2_B.md X.md', { kind: 'last' }],
  ['1_A.md', '1_A.md 2_CHECK.bat 3_PAY.md', found('2_CHECK.bat')],
])('after %s among %s', (state, files, next) => {
  expect(nextNumbered(state, files.split(' '), false)).toEqual(next);
});

test.each([
  ['0_A.md 1_START.md', found('1_START.md')],
  ['1_A.md START.sh START.bat', found('START.sh')],
  ['10_B.md 9_A.md', found('9_A.md')],
  ['1_START.md START.md', ambiguous('1_START.md', 'START.md')],
  ['START.md START.sh', ambiguous('START.md', 'START.sh')],
  ['1_A.md 1_B.md', ambiguous('1_A.md', '1_B.md')],
  ['1_START.bat 2_B.md', { kind: 'missing' }],
  ['1_CHECK.bat 2_B.md', { kind: 'missing' }],
  ['A.md', { kind: 'missing' }],
])('the entry among %s', (files, entry) => {
  expect(defaultEntry(files.split(' '), false)).toEqual(entry);
});

test.each([
  ['3_REPROT.md', ' Did you mean 3_REPORT.md?'],
  ['fix', ' Did you mean FIX.sh?'],
  ['FIX.md', ' Did you mean FIX.sh?'],
  ['DEPLOY', ''],
  ['B', ''],
])('the suggestion for %s', (name, text) => {
  expect(didYouMean(name, ['A.md', '2_REVIEW.md', '3_REPORT.md', 'FIX.sh'])).toBe(text);
});

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { buildGraph, type Edge } from '../../../src/workflow/analysis/graph.js';
import type { Files } from '../../support/sandbox.js';
import { SEED } from '../../support/seed.js';
import { allowing, DONE, project } from '../support.js';

async function graphOf(files: Files, windows = false) {
  const { box, resolver } = project(files);
  return buildGraph(await resolver.open(box.project), windows);
}

function brief({ tag, role, to, specifier, dynamic, problem }: Edge) {
  return [tag, role, to ?? specifier ?? problem?.check ?? (dynamic ? '?' : '')].join(' ').trim();
}

async function edgesOf(state: string, text: string) {
  const { nodes } = await graphOf({ 'A.md': DONE, 'B.md': DONE, [state]: text }, /\.(bat|ps1)$/.test(state));
  return nodes.get(state).edges.map(brief);
}

test('declared transitions give an edge for each name, with its line', async () => {
  const start = allowing(
    'tag: call, target: A, return: B.md',
    'tag: ask, next: A, timeout: 1h, timeout_next: GONE',
    'tag: fork-workflow, target: ../child/, next: A',
    'tag: result, payload: ok',
    'tag: goto',
  );
  const graph = await graphOf({ 'START.md': `${start}<reset>B</reset>`, 'A.md': DONE, 'B.md': DONE });
  expect(graph.entry).toBe('START.md');
  expect(graph.nodes.get('START.md').edges.map((edge) => `${edge.line} ${brief(edge)}`)).toEqual([
    '3 call target A.md',
    '3 call return B.md',
    '4 ask next A.md',
    '4 ask timeout_next missing-target',
    '5 fork-workflow workflow ../child/',
    '5 fork-workflow next A.md',
    '6 result result',
    '7 goto target ?',
  ]);
});

test.each([
  ['Say <goto>A</goto> or\n<goto>A.md</goto>', ['goto target A.md']],
  ['Say <goto>{{input}}</goto>', ['goto target ?']],
  ['Open with <ask next="B"> and your question.', ['ask next B.md']],
  ['Never use `<ask>`. End with <result>.', ['result result']],
  ['<ask next="A">Should I <goto input="x">B</goto>?</ask>', ['ask next A.md']],
  ['<ask>Well?</ask>', ['ask next missing-ask-next']],
  [`${allowing('tag: ask')}<ask next="B">Well?</ask>`, ['ask next B.md']],
])('the prompt %j', async (text, edges) => {
  expect(await edgesOf('S.md', text)).toEqual(edges);
});

describe('a script', () => {
  test.each([
    ['sh', String.raw`echo "<call return=\"B\">A</call>"`, ['call target A.md', 'call return B.md']],
    ['sh', '# echo "<goto>B</goto>"\necho "<goto>$NEXT</goto>"', ['goto target ?']],
    ['sh', `printf '<goto input="%s">%s</goto>' a b`, ['goto target ?']],
    ['sh', String.raw`echo "<goto input=\"$(jq -r ".a" f)\">A</goto>"`, ['goto target A.md']],
    ['sh', `echo '<ask next="'"$N"'">Go?</ask>'`, ['ask next ?']],
    ['sh', `echo '<ask next="A">'\ncat notes\necho '</ask>'`, ['ask next A.md']],
    [
      'sh',
      '"$RAYMOND_BIN" emit ask "Go $(echo "x y")?\nReally?" \\\n --next A --timeout-next=B',
      ['ask next A.md', 'ask timeout_next B.md'],
    ],
    ['sh', 'x && "${RAYMOND_BIN}" emit goto --input "$X" -- A; echo B', ['goto target A.md']],
    [
      'sh',
      `$RAYMOND_BIN emit call-workflow '../a b' --return A # B`,
      ['call-workflow workflow ../a b', 'call-workflow return A.md'],
    ],
    ['bat', 'REM <goto>B</goto>\r\necho ^<ask next="A"^>Go?^</ask^>', ['ask next A.md']],
    ['bat', '"%RAYMOND_BIN%" emit goto %NEXT%', ['goto target ?']],
    ['ps1', 'echo "<ask next=`"A`">?</ask>"; echo "<ask next=""B"">?</ask>"', ['ask next A.md', 'ask next B.md']],
    ['ps1', '& $env:RAYMOND_BIN emit reset B', ['reset target B.md']],
    ['mjs', String.raw`console.log("<ask next=\"A\">" + q + "</ask>")`, ['ask next A.md']],
    ['mjs', "console.log('<goto>' + next + '</goto>', `<reset>${next}</reset>`)", ['goto target ?', 'reset target ?']],
    ['mjs', "execFileSync(process.env.RAYMOND_BIN, ['emit', 'ask', f(a, ','), '--next', 'A'])", ['ask next A.md']],
    ['mjs', "const bin = process.env.RAYMOND_BIN;\nbus.emit('goto', 'B');\nemit('goto', 'A');", ['goto target A.md']],
  ])('in %s: %s', async (extension, text, edges) => {
    expect(await edgesOf(`S.${extension}`, text)).toEqual(edges);
  });

  test('keeps its lines', async () => {
    const { edges } = await graphOf({ 'S.sh': '#!/bin/sh\n\n"$RAYMOND_BIN" emit goto S\necho "<reset>S</reset>"' });
    expect(edges.map(({ line }) => line)).toEqual([3, 4]);
  });
});

test('numbered order joins the states that mention no tag', async () => {
  const { edges } = await graphOf({
    '1_A.md': 'Work.',
    '2_B.md': '<ask>Go?</ask>',
    '3_C.sh': 'test -f x && "$RAYMOND_BIN" emit goto 1_A',
    '4_D.sh': '"$RAYMOND_BIN" emit reset 1_A',
    '10_E.sh': 'date',
  });
  expect(edges.map((edge) => `${edge.from} ${brief(edge)} ${edge.numbered}`)).toEqual([
    '10_E.sh result result true',
    '1_A.md goto target 2_B.md true',
    '2_B.md ask next 3_C.sh true',
    '3_C.sh goto target 1_A.md false',
    '3_C.sh goto target 4_D.sh true',
    '4_D.sh reset target 1_A.md false',
  ]);
});

test('broken states are problems, and the rest is still read', async () => {
  const graph = await graphOf({
    'BAD.md': '---\nmodel: [\n---\n<goto>X</goto>',
    'BIG.md': 'x'.repeat(1024 * 1024 + 1),
    'X.md': DONE,
    'X.sh': '',
    'W.bat': '',
  });
  expect(graph.entryProblem.check).toBe('no-entry-point');
  expect([...graph.nodes.keys()]).toEqual(['BAD.md', 'BIG.md', 'X.md', 'X.sh']);
  expect(graph.nodes.get('BAD.md').problems[0].check).toBe('frontmatter-parse-error');
  expect(graph.nodes.get('BIG.md').problems[0].message).toMatch(/^larger than the limit/);
  expect(graph.edges.map(brief)).toEqual(['goto target ambiguous-state-resolution', 'result result']);
});

test('no text makes it throw', async () => {
  const { box, resolver } = project();
  const pieces = [
    '<ask next=',
    '<goto>',
    '</goto>',
    '"',
    "'",
    '\\',
    '$(',
    '\n',
    '---\n',
    'RAYMOND_BIN emit ',
    "'emit',",
    'goto ',
    '\0',
    '>',
  ];
  const property = fc.asyncProperty(
    fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string()), { maxLength: 30 }),
    async (parts) => {
      box.write({ '1_A.md': parts.join(''), 'B.sh': parts.join(''), 'C.mjs': parts.join('') });
      expect(buildGraph(await resolver.open(box.project), false).nodes.size).toBe(3);
    },
  );
  await fc.assert(property, { seed: SEED, numRuns: 150 });
});

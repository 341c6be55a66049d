import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { chromiumPath, launchBrowser } from '../../support/browser.js';
import { repository } from '../../support/sandbox.js';
import { expectError } from '../../support/workflows.js';
import { DONE, project } from '../support.js';

const APPROVAL = {
  'w/1_START.sh': 'date',
  'w/2_ASK.md': '<ask next="SHIP" options="yes,no" timeout="2d" timeout_next="GONE">Ship?</ask>',
  'w/SHIP.md': '<call-workflow return="END">../deploy</call-workflow>',
  'w/END.md': `</pre><script>document.title = 'ran'</script>\n${DONE}`,
};
const AWKWARD = [
  ...[
    'end',
    'graph',
    'a b',
    'say "hi"',
    "it's",
    'a-->b',
    '[x](y){z}|',
    '#35; &amp;',
    '`tick`',
    '*a* _b_',
    '%%{init}%%',
  ],
  ...['direction LR', 'style x:#f;', '<img src=x>', 'fa:fa-car', '$$x$$', '1. one', '- dash', '審査 😀', '__proto__'],
].map((name) => `${name}.md`);

test('draws states, asks, children and missing states as Mermaid', async () => {
  const { stdout } = await project(APPROVAL).box.ray(['diagram', 'w']);
  expect(
    stdout
      .split('\n')
      .filter((line) => !line.includes('classDef'))
      .join('\n'),
  ).toBe(`flowchart TD
  n0(("start"))
  n1{{"1_START.sh"}}
  n2["2_ASK.md"]
  n3["SHIP.md"]
  n4[/"ask#58; yes,no"/]:::ask
  n5["GONE"]:::missing
  n6["END.md"]
  n7((("result")))
  n8[["../deploy"]]:::workflow
  n0 --> n1
  n1 --> n2
  n2 --> n4
  n4 -->|"answer"| n3
  n4 -.->|"after 2d"| n5
  n6 --> n7
  n3 -->|"call-workflow"| n8
  n3 -.->|"return"| n6
`);
});

test("--win draws the other platform's scripts, and --output takes the text", async () => {
  const { box } = project({ 'w/1_A.sh': 'date', 'w/1_A.bat': 'date' });
  expect(await box.ray(['diagram', 'w', '--win', '--output', 'w.mmd'])).toMatchObject({ code: 0, stdout: '' });
  expect(box.read('w.mmd').match(/1_A\.\w+/g)).toEqual(['1_A.bat']);
});

test.each([
  ['w/2_ASK.md', ['--output', 'w/2_ASK.md'], 'flowchart'],
  ['diagram.html', ['--html'], '<svg'],
])('%s is replaced only with --force', async (file, flags, drawn) => {
  const { box } = project({ ...APPROVAL, [file]: DONE });
  expectError(await box.ray(['diagram', 'w', ...flags]), `${file} exists. Add --force`);
  expect(box.read(file)).toBe(DONE);
  expect((await box.ray(['diagram', 'w', ...flags, '--force'])).code).toBe(0);
  expect(box.read(file)).toContain(drawn);
});

test('a workflow too large for a page is refused, and nothing is written', async () => {
  const { box } = project({
    'w.yaml': `states:\n${Array.from({ length: 400 }, (_, n) => `  ${n}_A: { prompt: x }\n`).join('')}`,
  });
  expect(await box.ray(['diagram', 'w.yaml', '--html'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Leave out --html'),
  });
  expect(box.exists('diagram.html')).toBe(false);
});

describe.skipIf(!chromiumPath)('in a browser', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  test('Mermaid accepts the diagram, and shows every name as it is', async () => {
    const { box } = project({
      ...APPROVAL,
      ...Object.fromEntries(AWKWARD.map((name) => [`w/${name}`, '<goto>{{input}}</goto>'])),
    });
    const { stdout } = await box.ray(['diagram', 'w']);
    const page = await browser.newPage({ offline: true });
    await page.addScriptTag({ path: join(repository, 'test/node_modules/mermaid/dist/mermaid.min.js') });
    await page.evaluate(async (text) => {
      await mermaid.parse(text);
      document.body.innerHTML = (await mermaid.render('diagram', text)).svg;
    }, stdout);
    // Mermaid drops the space at which it wraps a label, and where it wraps depends on the installed fonts.
    const unspaced = (labels) => labels.map((label) => label.replaceAll(' ', ''));
    const shown = await page.locator('.node').allTextContents();
    expect(unspaced(shown)).toEqual(expect.arrayContaining(unspaced([...AWKWARD, 'ask: yes,no'])));
  });

  test('--html is one page that asks for nothing and shows a state as text', async () => {
    const { box } = project({ ...APPROVAL, 'w/<img src=x>.md': '<goto>END</goto> <fork next="END">END</fork>' });
    expect(await box.ray(['diagram', 'w', '--html'])).toMatchObject({ code: 0, stdout: '' });
    const page = await browser.newPage({ offline: true });
    const requests = [];
    page.on('request', (request) => requests.push(request.url()));
    const url = pathToFileURL(box.path('diagram.html')).href;
    await page.goto(url);

    expect(await page.locator('.box.ask, .box.workflow').allTextContents()).toEqual(['ask: yes,no', '../deploy']);
    expect(await page.locator('.box').allTextContents()).toContain('<img src=x>.md');
    await page.locator('a', { hasText: 'END.md' }).click();
    expect(await page.locator('section:visible pre').textContent()).toBe(APPROVAL['w/END.md']);
    expect([await page.title(), requests]).toEqual(['w', [url]]);
    expect(box.read('diagram.html')).not.toContain('NaN');
  });
});

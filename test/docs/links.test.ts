import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { repository } from '../support/sandbox.js';

const markdown = new MarkdownIt();
const tokensOf = (page: string) => markdown.parse(readFileSync(join(repository, page), 'utf8'), {});
const inlineOf = (page: string) => tokensOf(page).flatMap((token) => token.children ?? []);

function pagesIn(folder: string): string[] {
  const names = readdirSync(join(repository, folder), { recursive: true, encoding: 'utf8' });
  return names.filter((name) => name.endsWith('.md')).map((name) => join(folder, name));
}

function linksOf(page: string): { link: string; file: string; anchor?: string }[] {
  return inlineOf(page)
    .flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
    .filter((link) => !URL.canParse(link))
    .map((link) => {
      const [path, anchor] = link.split('#').map(decodeURIComponent);
      return { link, file: path ? join(dirname(page), path) : page, anchor };
    });
}

/** As GitHub makes them from the headings. */
function anchorsOf(page: string): string[] {
  return tokensOf(page)
    .filter((_, index, tokens) => tokens[index - 1]?.type === 'heading_open')
    .map(({ children }) => children.map(({ content }) => content).join(''))
    .map((title) =>
      title
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, '')
        .replaceAll(' ', '-'),
    );
}

test('every relative link and anchor leads somewhere', () => {
  const broken = ['README.md', ...pagesIn('docs'), ...pagesIn('examples')].flatMap((page) =>
    linksOf(page)
      .filter(
        ({ file, anchor }) => !existsSync(join(repository, file)) || (anchor && !anchorsOf(file).includes(anchor)),
      )
      .map(({ link }) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test('the README leads to every page of the manual', () => {
  expect(linksOf('README.md').map(({ file }) => file)).toEqual(expect.arrayContaining(pagesIn('docs')));
});

test('the paths that the architecture page names exist', () => {
  const paths = inlineOf('docs/architecture.md')
    .filter(({ type, content }) => type === 'code_inline' && /^[\w.-]+\/[\w./-]*$/.test(content))
    .map(({ content }) => content);
  const missing = paths.filter((path) => !['.', 'src'].some((root) => existsSync(join(repository, root, path))));
  // That one is in a run's folder.
  expect(missing).toEqual(['owners/']);
});

import { expect, test } from 'vitest';
import { patchLines } from '../../src/base/patch.js';

test('characters that could hide a line are spelled out', () => {
  expect(patchLines('+a\x1b[2K\rb\b\t\u202e\u200b\x9b\x7f é\r\n')).toEqual([
    '+a^[[2K^Mb^H\t<U+202E><U+200B><U+009B><U+007F> é^M',
  ]);
});

test('binary content is left out, and text cannot pass for it', () => {
  const binary = 'diff --git a/x b/x\nGIT binary patch\nliteral 1\nIcmZPo000310RR91\n\n';
  const text = 'diff --git a/y b/y\n+GIT binary patch\n+\rGIT binary patch\n+last\n';
  expect(patchLines(binary + text)).toEqual([
    'diff --git a/x b/x',
    '(binary content, not shown)',
    'diff --git a/y b/y',
    '+GIT binary patch',
    '+^MGIT binary patch',
    '+last',
  ]);
});

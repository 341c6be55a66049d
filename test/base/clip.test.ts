import { expect, test } from 'vitest';
import { clip } from '../../src/base/clip.js';

test.each([
  ['abc', 'abc'],
  ['abcd', 'ab…'],
  ['😀😀😀', '😀😀😀'],
  ['😀😀😀a', '😀😀…'],
  ['a😀😀😀😀', 'a😀…'],
])('%s in three characters is %s', (text, clipped) => {
  expect(clip(text, 3)).toBe(clipped);
});

import { expect, test } from 'vitest';
import { matchOption, parseAsk } from '../../../src/language/asks/ask.js';

test.each([
  [{}, {}],
  [
    { next: ' N ', timeout: '1h30m', timeout_next: 'LATE' },
    { next: 'N', timeout: { text: '1h30m', ms: 5_400_000 }, timeoutNext: 'LATE' },
  ],
  [{ timeout: '0' }, {}],
  [{ options: ' Approve, reject ,' }, { options: ['Approve', 'reject'] }],
  [{ schema: 'schemas\\order.json' }, { schema: 'schemas/order.json' }],
  [
    { upload_slots: 'cv.pdf:application/pdf|Image/PNG, note.txt' },
    {
      uploads: {
        mode: 'slot',
        slots: [
          { name: 'cv.pdf', mime: ['application/pdf', 'image/png'] },
          { name: 'note.txt', mime: [] },
        ],
      },
    },
  ],
  [{ upload_bucket: 'false' }, {}],
  [
    {
      upload_bucket: 'True',
      upload_max_count: '2',
      upload_max_size: '5',
      upload_max_total_size: '9',
      upload_mime: 'a/b,c/*',
    },
    { uploads: { mode: 'bucket', maxCount: 2, maxSize: 5, maxTotalSize: 9, mime: ['a/b', 'c/*'] } },
  ],
  [
    { display_files: 'out/a.pdf:Report,out/b.png' },
    {
      displayFiles: [
        { path: 'out/a.pdf', name: 'Report' },
        { path: 'out/b.png', name: 'b.png' },
      ],
    },
  ],
])('reads %j', (attributes, spec) => {
  expect(parseAsk(attributes)).toEqual({ ok: true, spec: { displayFiles: [], ...spec } });
});

test.each([
  [{ next: '../N' }, 'is a path'],
  [{ timeout_next: 'a\\b' }, 'is a path'],
  [{ timeout: '90' }, 'no duration'],
  [{ options: ' , ' }, 'is empty'],
  [{ options: 'yes,Yes' }, 'twice'],
  [{ options: 'a', schema: 's.json' }, 'beside schema'],
  [{ schema: '../s.json' }, 'inside'],
  [{ upload_slots: 'a', upload_bucket: 'true' }, 'beside upload_bucket'],
  [{ upload_slots: '../a' }, 'plain file name'],
  [{ upload_slots: 'a,A' }, 'twice'],
  [{ upload_slots: 'a:pdf' }, 'no media type'],
  [{ upload_bucket: 'maybe' }, '"true" or "false"'],
  [{ upload_bucket: 'true', upload_max_size: '10MB' }, 'whole number'],
  [{ upload_max_count: '2' }, 'only to a bucket'],
  ...['/etc/hosts', 'a/../../b', '..\\b', 'C:\\b'].map((path) => [{ display_files: path }, 'inside the task folder']),
  [{ display_files: 'a:..' }, 'plain file name'],
  [{ display_files: 'a/x,b/x' }, 'twice'],
])('refuses %j', (attributes, cause) => {
  expect(parseAsk(attributes)).toEqual({ ok: false, problem: expect.stringContaining(cause) });
});

test('an answer names an option in any case, and gets the declared spelling', () => {
  const answers = [' approve\n', 'CAFE\u0301', 'approved', ''];
  expect(answers.map((answer) => matchOption(['Approve', 'café'], answer))).toEqual([
    'Approve',
    'café',
    undefined,
    undefined,
  ]);
});

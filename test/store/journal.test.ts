import { appendFileSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fold } from '../../src/machine/apply.js';
import { toSnapshot } from '../../src/machine/snapshot.js';
import { encodeLine } from '../../src/store/journal-line.js';
import { JournalWriter } from '../../src/store/journal-writer.js';
import { JOURNAL, loadRun, SNAPSHOT, saveSnapshot } from '../../src/store/load.js';
import { anyRun, started } from '../machine/simulation.js';
import { Sandbox } from '../support/sandbox.js';
import { SEED } from '../support/seed.js';

const note = (text: string) => ({ type: 'note', at: 1, kind: 'print', text }) as const;
const encode = (events) => events.map((event, index) => encodeLine({ ...event, seq: index + 1 })).join('');
const plain = (run) => JSON.parse(JSON.stringify(toSnapshot(run)));

function journalOf(content: string | Buffer) {
  const folder = new Sandbox({ [JOURNAL]: content }).project;
  return { folder, path: join(folder, JOURNAL) };
}

test('a journal cut at any byte loses only its torn line, and takes new events after it', () => {
  const { folder, path } = journalOf('');
  fc.assert(
    fc.property(anyRun, fc.nat(), ({ journal }, cut) => {
      const events = [...journal, note('é😀')];
      const bytes = Buffer.from(encode(events));
      const first = bytes.indexOf('\n');
      const length = first + (cut % (bytes.length - first + 1));
      writeFileSync(path, bytes.subarray(0, length));
      // A line that lacks only its newline is whole.
      const whole = bytes.subarray(0, length + 1).filter((byte) => byte === 10).length;
      const { run, cursor } = loadRun(folder);
      expect(plain(run)).toEqual(plain(fold(events.slice(0, whole))));
      const writer = new JournalWriter(path, cursor.offset);
      writer.append([{ ...note('next'), seq: whole + 1 }]);
      writer.close();
      expect(readFileSync(path, 'utf8')).toBe(encode([...events.slice(0, whole), note('next')]));
    }),
    { seed: SEED, numRuns: 100 },
  );
});

test('any changed byte before the last newline is reported by its line', () => {
  const bytes = Buffer.from(encode([started(), note('approve'), note('b')]));
  const { folder, path } = journalOf('');
  for (let index = 0; index < bytes.length - 1; index++) {
    const damaged = Buffer.from(bytes);
    damaged[index] ^= 1;
    writeFileSync(path, damaged);
    const line = 1 + bytes.subarray(0, index).filter((byte) => byte === 10).length;
    expect(() => loadRun(folder)).toThrow(`${JOURNAL}:${line}: the journal is damaged`);
  }
});

test('a missing or repeated line is damage', () => {
  const [a, b, c] = encode([started(), note('a'), note('b')]).split(/(?<=\n)/);
  expect(() => loadRun(journalOf(a + c).folder)).toThrow(':2: the journal is damaged');
  expect(() => loadRun(journalOf(a + b + b).folder)).toThrow(':3: the journal is damaged');
});

test('a newer format, or a sound event of an unknown type, asks for an upgrade', () => {
  expect(() => loadRun(journalOf(encode([{ ...started(), format: 99 }])).folder)).toThrow(
    /newer ray.*format 99.*Upgrade ray/,
  );
  const later = () => loadRun(journalOf(encode([started(), { type: 'run_blessed', at: 2000 }])).folder);
  expect(later).toThrow(/:2: .*written by a newer ray.*run_blessed.*Upgrade ray/);
  expect(later).not.toThrow(/damaged/);
});

test('CRLF and a byte-order mark change nothing', () => {
  const { folder } = journalOf(`\ufeff${encode([started(), note('a')]).replaceAll('\n', '\r\n')}`);
  expect(loadRun(folder).run.seq).toBe(2);
});

test('a snapshot is used while it fits the journal, and never hides a change', () => {
  const events = [started(), ...Array(100).fill(note('x'.repeat(1000)))];
  const { folder, path } = journalOf(encode(events));
  // Marked, to tell when it is the source.
  saveSnapshot(folder, { ...loadRun(folder).run, steps: 77 });
  expect(loadRun(folder).run.steps).toBe(77);
  const snapshot = readFileSync(join(folder, SNAPSHOT), 'utf8');
  writeFileSync(join(folder, SNAPSHOT), snapshot.replace('"steps":77', '"steps":78'));
  expect(loadRun(folder).run.steps).toBe(0);
  writeFileSync(join(folder, SNAPSHOT), snapshot);
  appendFileSync(path, encodeLine({ ...note('more'), seq: 102 }));
  expect(loadRun(folder).run).toMatchObject({ steps: 0, seq: 102 });
  expect(existsSync(join(folder, SNAPSHOT))).toBe(true);
});

test('a writer stops if another process has written', () => {
  const { path } = journalOf(encode([started()]));
  const writer = new JournalWriter(path, statSync(path).size);
  writer.append([{ ...note('mine'), seq: 2 }]);
  appendFileSync(path, encodeLine({ ...note('theirs'), seq: 3 }));
  expect(() => writer.append([{ ...note('mine'), seq: 3 }])).toThrow('changed by another process');
  writer.close();
});

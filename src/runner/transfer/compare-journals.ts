import { clip } from '../../base/clip.js';
import { RayError } from '../../base/error.js';
import type { JournalEntry } from '../../machine/events.js';
import { readJournal } from '../../store/journal-reader.js';

/** Moving a run, interrupting it, looking at it or changing its settings decides nothing, so two copies may differ in these. */
const INCIDENTAL: JournalEntry['type'][] = [
  'run_moved',
  'run_resumed',
  'ask_shown',
  'failure_shown',
  'run_paused',
  'step_interrupted',
  'answer_given',
  'note',
];

/** Throws unless the export holds all that happened to the stored run, and more. */
export function checkIsNewer(runId: string, stored: string, exported: string, file: string): void {
  const theirs = decisionsIn(exported);
  const refuse = (cause: string): RayError =>
    new RayError('conflict', `a run named ${runId} already exists, and ${cause} Nothing was changed.`);
  try {
    for (const own of decisionsIn(stored)) {
      const other = theirs.next().value;
      if (!other) throw refuse(`has gone further than ${file}: ${describe(own)}. ${wayOut(runId)}`);
      if (JSON.stringify({ ...own, seq: 0 }) === JSON.stringify({ ...other, seq: 0 })) continue;
      // Cancelling the copy that stays behind is part of a move. Nothing can follow a cancel.
      if (own.type === 'run_cancelled') return;
      throw refuse(
        `the two copies conflict: here ${describe(own)}, but in ${file} ${describe(other)}. ${wayOut(runId)}`,
      );
    }
    if (theirs.next().done) throw refuse(`${file} holds nothing newer. Resume the run that is here.`);
  } finally {
    theirs.return();
  }
}

function* decisionsIn(journal: string): Generator<JournalEntry, void> {
  for (const entry of readJournal(journal)) if (!INCIDENTAL.includes(entry.type)) yield entry;
}

function describe(entry: JournalEntry): string {
  const at = new Date(entry.at).toISOString();
  if (entry.type !== 'ask_answered') return `it has ${entry.type} at ${at}`;
  const answer = typeof entry.answer === 'string' ? ` ${JSON.stringify(clip(entry.answer))}` : '';
  return `${entry.askId} was answered${answer} by ${entry.by} at ${at}`;
}

function wayOut(runId: string): string {
  return `To keep the export's copy instead, cancel this one if it is unfinished, remove it with "ray gc ${runId}", and import again.`;
}

// What looks like part of a workflow, and which a run would pass over without a word.
import { readdirSync } from 'node:fs';
import { meantState, numberOf } from '../../language/state-names.js';
import { TAG_NAMES } from '../../language/tag.js';
import type { StateNode } from '../graph.js';
import type { Scope } from '../scope.js';
import { type Finding, inState, type Note, note } from './finding.js';

const CLOSED_TAG: RegExp = new RegExp(`</(${TAG_NAMES.join('|')})>`, 'gi');

/** Numbered files that are no states, where no state has the number. A backup or a data file beside its state is fine. */
export function checkIgnoredFiles(scope: Scope): Finding[] {
  const taken = new Set(scope.states().map(numberOf));
  taken.delete(undefined);
  if (!scope.misnamed || taken.size === 0) return [];
  return readdirSync(scope.directory(), { withFileTypes: true })
    .filter((entry) => entry.isFile() && numberOf(entry.name) !== undefined && !taken.has(numberOf(entry.name)))
    .map(({ name }) => {
      const wayOut = meantState(name)
        ? `Rename it to ${meantState(name)}.`
        : 'A state ends in .md, .sh, .mjs, .ps1 or .bat.';
      return inState(scope, name, note('warning', 'ignored-file', `${name} has a number, but is no state. ${wayOut}`));
    });
}

export function checkIgnoredText({ body, bodyLine }: StateNode): Note[] {
  const lineAt = (offset: number): number => bodyLine + body.slice(0, offset).split('\n').length - 1;
  const notes: Note[] = [];
  const [closing, name] = [...body.matchAll(CLOSED_TAG)].find(([text]) => text !== text.toLowerCase()) ?? [];
  if (closing && name) {
    const message = `<${name}> is no tag, since tags are lower case. Write <${name.toLowerCase()}>.`;
    notes.push(note('warning', 'ignored-tag', message, lineAt(body.indexOf(closing))));
  }
  if (body.includes('\ufffd')) {
    const message = 'a character could not be read, and shows as \ufffd. Save the file as UTF-8.';
    notes.push(note('warning', 'unreadable-character', message, lineAt(body.indexOf('\ufffd'))));
  }
  return notes;
}

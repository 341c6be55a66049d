// Warns of files, tags and settings that look like part of a workflow, but which a run silently ignores.
import { readdirSync } from 'node:fs';
import { straySettingLine } from '../../language/states/setting-lines.js';
import { meantState, numberOf, stemOf, wrapperFor } from '../../language/states/state-names.js';
import { TAG_NAMES } from '../../language/tags/tag.js';
import type { StateNode } from '../analysis/graph.js';
import type { Scope } from '../scope/scope.js';
import { type Finding, note, type StateFinding, withFile } from './finding.js';

const CLOSED_TAG: RegExp = new RegExp(`</(${TAG_NAMES.join('|')})>`, 'gi');
const TEXT: RegExp = /\.(?:txt|markdown)$/i;

/** Numbered files that look like states and are none. A backup or a helper beside its state is fine. */
export function checkIgnoredFiles(scope: Scope): Finding[] {
  const numbered = scope.states().filter((state) => numberOf(state) !== undefined);
  if (!scope.misnamed || numbered.length === 0) return [];
  const [stems, numbers] = [new Set(numbered.map(stemOf)), new Set(numbered.map(numberOf))];
  return readdirSync(scope.directory(), { withFileTypes: true })
    .filter((entry) => entry.isFile() && numberOf(entry.name) !== undefined)
    .flatMap(({ name }) => {
      const meant = meantState(name);
      const wrapper = wrapperFor(name);
      const alone = meant ? !stems.has(stemOf(meant)) : (wrapper || TEXT.test(name)) && !numbers.has(numberOf(name));
      if (!alone) return [];
      const advice = wrapper ? `Add ${wrapper} to start it.` : 'A state ends in .md, .sh, .mjs, .ps1 or .bat.';
      const wayOut = meant ? `Rename it to ${meant}.` : advice;
      return withFile(scope, name, note('warning', 'ignored-file', `${name} has a number, but is no state. ${wayOut}`));
    });
}

export function checkIgnoredText({ state, body, bodyLine, tags }: StateNode): StateFinding[] {
  const lineAt = (offset: number): number => bodyLine + body.slice(0, offset).split('\n').length - 1;
  const notes: StateFinding[] = [];
  const [closing, name] = [...body.matchAll(CLOSED_TAG)].find(([text]) => text !== text.toLowerCase()) ?? [];
  // Beside a real tag it is most likely XML, but a lost question is too costly to pass over.
  if (closing && name && (tags.length === 0 || name.toLowerCase() === 'ask')) {
    const message = `<${name}> is no tag, since tags are lower case. Write <${name.toLowerCase()}>.`;
    notes.push(note('warning', 'ignored-tag', message, lineAt(body.indexOf(closing))));
  }
  const stray = straySettingLine(state, body);
  if (stray !== undefined) {
    const message = 'this setting is ignored, since it comes after a command. Move it into the opening comment.';
    notes.push(note('warning', 'ignored-setting', message, stray));
  }
  if (body.includes('\ufffd')) {
    const message =
      '\ufffd stands for a character that could not be read. Type that again, and save the file as UTF-8.';
    notes.push(note('warning', 'unreadable-character', message, lineAt(body.indexOf('\ufffd'))));
  }
  return notes;
}

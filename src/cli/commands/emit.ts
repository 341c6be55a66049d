import { appendFileSync } from 'node:fs';
import type { Command } from 'commander';
import { decodeText } from '../../base/decode.js';
import { RayError } from '../../base/error.js';
import { TAG_NAMES, type Tag } from '../../language/tags/tag.js';
import { readBytes } from '../read-bytes.js';

const HELP: string = `
Whatever follows TAG is taken as it is, so a BODY or VALUE may begin with a dash.
--body-file F and --input-file F read a long text from a file, or from stdin for -.

Examples:
  "$RAYMOND_BIN" emit ask "$question" --next 3_REPORT --options approve,reject
  git log | "$RAYMOND_BIN" emit result --body-file -`;

export function define(command: Command): void {
  command
    .usage('TAG [BODY] [--ATTRIBUTE VALUE]...')
    .argument('<tag>', TAG_NAMES.join(', '))
    .argument('[words...]')
    .passThroughOptions()
    .addHelpText('after', HELP)
    .action(emit);
}

async function emit(given: string, words: string[]): Promise<void> {
  const file = process.env.RAYMOND_EMIT_FILE;
  if (!file)
    throw new RayError('usage', 'emit works only inside a script state. Call it there as "$RAYMOND_BIN" emit.');
  const name = TAG_NAMES.find((tag) => tag === given);
  if (!name) throw new RayError('usage', `emit: no tag named ${given}. Use one of ${TAG_NAMES.join(', ')}.`);

  // Attributes come in pairs, so the count alone says whether there is a body, whatever it looks like.
  let body = words.length % 2 === 1 ? (words.shift() ?? '') : '';
  const attributes = new Map<string, string>();
  for (let index = 0; index < words.length; index += 2) {
    const [flag = '', value = ''] = words.slice(index, index + 2);
    if (!/^--[A-Za-z_][\w-]*$/.test(flag)) {
      const joined = [body, flag, value].some((word) => /^--[\w-]+=/.test(word));
      const advice = joined ? 'Write a space in place of the =.' : 'Put the body first, in quotes.';
      throw new RayError('usage', `emit: expected --ATTRIBUTE VALUE, not ${JSON.stringify(flag)}. ${advice}`);
    }
    if (flag === '--body-file') body = decodeText(await readBytes(value));
    else if (flag === '--input-file') attributes.set('input', decodeText(await readBytes(value)));
    else attributes.set(flag.slice(2).replaceAll('-', '_'), value);
  }
  const tag: Tag = { name, attributes: Object.fromEntries(attributes), body: name === 'result' ? body : body.trim() };
  appendFileSync(file, `${JSON.stringify(tag)}\n`);
}

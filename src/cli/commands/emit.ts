import { appendFileSync } from 'node:fs';
import type { Command } from 'commander';
import { decodeText } from '../../base/decode.js';
import { RayError } from '../../base/error.js';
import { VALUE_NAME } from '../../language/states/flow.js';
import { TAG_NAMES, type Tag } from '../../language/tags/tag.js';
import { readBytes } from '../read-bytes.js';

const HELP: string = `
Whatever follows TAG is taken as it is, so a BODY or VALUE may begin with a dash.
--body-file F and --input-file F read a long text from a file, or from stdin for -.

Examples:
  "$RAYMOND_BIN" emit ask "$question" --next 3_REPORT --options approve,reject
  git log | "$RAYMOND_BIN" emit result --body-file -
  "$RAYMOND_BIN" emit set version "$version"`;

export function define(command: Command): void {
  command
    .usage('TAG [BODY] [--ATTRIBUTE VALUE]... | set NAME [--json | --file] VALUE')
    .argument('<tag>', `${TAG_NAMES.join(', ')}; or set, to save a value`)
    .argument('[words...]')
    .passThroughOptions()
    .addHelpText('after', HELP)
    .action(emit);
}

async function emit(given: string, words: string[]): Promise<void> {
  const file = process.env.RAYMOND_EMIT_FILE;
  if (!file)
    throw new RayError('usage', 'emit works only inside a script state. Call it there as "$RAYMOND_BIN" emit.');
  if (given === 'set') return appendFileSync(file, `${JSON.stringify(await readValue(words))}\n`);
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

/** With a NAME and one more word, that word is the value, whatever it looks like. */
async function readValue([name = '', ...rest]: string[]): Promise<{ set: string; value: unknown }> {
  const [how, given = ''] = rest.length === 1 ? [undefined, ...rest] : rest;
  if (
    !VALUE_NAME.test(name) ||
    !(rest.length === 1 || (rest.length === 2 && ['--json', '--file'].includes(how ?? '')))
  ) {
    throw new RayError(
      'usage',
      'emit set takes a NAME of letters, digits and "_", then VALUE, --json VALUE or --file FILE.',
    );
  }
  try {
    return {
      set: name,
      value: how === '--json' ? JSON.parse(given) : how ? decodeText(await readBytes(given)) : given,
    };
  } catch (cause) {
    throw cause instanceof SyntaxError
      ? new RayError('usage', `emit set: the value of ${name} is not JSON: ${cause.message}`)
      : cause;
  }
}

import { isAbsolute } from 'node:path';
import type { Question } from '../../machine/ask.js';
import type { EventOf } from '../../machine/events.js';
import type { Move, Worker } from '../../machine/move.js';
import type { Roots } from '../../machine/setup.js';
import type { Blobs } from '../../machine/text.js';
import { locate, relativeTo } from '../../steps/paths.js';

/** `base` is what the step's specifiers were relative to. */
export interface Origin {
  roots: Roots;
  base: string;
}

type Attributes = Record<string, string | undefined>;

/** Whether a script's stdout may not be what chose its move. */
export function mayEmit(source: string): boolean {
  return source.includes('RAYMOND_BIN') || /\bemit\b/.test(source);
}

/** Tags that make a step's move, for a script that used `ray emit`: of that, a run records the move alone. */
export function tagsFor(finish: EventOf<'step_finished'>, from: Origin, blobs: Blobs): string {
  const moves: (Move | Worker)[] = [...finish.workers, finish.move];
  return moves.map((move) => retell(move, from, blobs)).join('\n');
}

/** As much of a text as can stand inside a tag. */
export function quotable(text: string): string {
  return text.split(/<\/(?:result|ask)\s*>/i)[0] ?? '';
}

/** Inputs and variables are left out, since the replies of the states that follow do not depend on them. */
function retell(move: Move | Worker, { roots, base }: Origin, blobs: Blobs): string {
  if (move.tag === 'result') return tag('result', {}, quotable(blobs.getText(move.text)));
  if (move.tag === 'ask')
    return tag('ask', askAttributes(move.question), quotable(blobs.getText(move.question.prompt)));
  const attributes = { return: 'returnTo' in move ? move.returnTo : undefined };
  if (move.scope === undefined) return tag(move.tag, attributes, move.state);
  const location = locate(roots, move.scope);
  const workflow = isAbsolute(location) ? relativeTo(base, location) : location;
  return tag(move.tag, attributes, `${workflow}/${move.state}`);
}

function askAttributes({ next, timeout, timeoutNext, options, uploads }: Question): Attributes {
  return {
    ...{ next, timeout: timeout?.text, timeout_next: timeoutNext, options: options?.join(',') },
    upload_slots: uploads?.mode === 'slot' ? uploads.slots.map(({ name }) => name).join(',') : undefined,
    upload_bucket: uploads?.mode === 'bucket' ? 'true' : undefined,
  };
}

function tag(name: string, attributes: Attributes, body: string): string {
  const written = Object.entries(attributes).flatMap(([key, value]) => {
    const mark = value?.includes('"') ? "'" : '"';
    return value === undefined ? [] : ` ${key}=${mark}${value}${mark}`;
  });
  return `<${name}${written.join('')}>${body}</${name}>`;
}

// Turns the tags of one output into a transition, or says why they make none.
import { clip } from '../../base/clip.js';
import { sameTarget } from '../states/state-names.js';
import { copyAttributes, fillIn, implicitTag, matchingEntries } from './allowed.js';
import { checkTag, hasTarget, isFork } from './check-tag.js';
import type { OutputTags } from './meant-tags.js';
import { type AllowedTransition, STATE_ATTRIBUTES, type Tag, type Transition } from './tag.js';

export interface Policy {
  allowed?: AllowedTransition[];
  forceImplicit: boolean;
}

type Bad = { kind: 'bad'; problem: string };

/** `none` is an output with no tag, in a state with no implicit transition. */
export type Choice = { kind: 'chosen'; transition: Transition; implicit: boolean } | { kind: 'none' } | Bad;

/** Takes the next move from a step's output, with every check that needs no files. */
export function chooseFromReading({ meant, malformed }: OutputTags, policy: Policy): Choice {
  return malformed[0] === undefined || policy.forceImplicit ? chooseFromTags(meant, policy) : bad(malformed[0]);
}

export function chooseFromTags(tags: Tag[], policy: Policy): Choice {
  if (tags.length === 0 || policy.forceImplicit) {
    const tag = implicitTag(policy.allowed);
    if (tag) return isFork(tag.name) ? combine([tag], undefined, true) : combine([], tag, true);
    return policy.forceImplicit ? bad('force_implicit needs one complete allowed transition.') : { kind: 'none' };
  }

  const [move, ...others] = tags.filter((tag) => !isFork(tag.name)).map(trimTag);
  const rival = move && others.find((other) => !identical(move, other));
  if (move && rival) return bad(`the output holds both ${shortText(move)} and ${shortText(rival)}. Write exactly one.`);

  const forks = tags.filter((tag) => isFork(tag.name)).map(trimTag);
  if (move && forks.length > 0 && move.name !== 'goto' && move.name !== 'join') {
    return bad(`${shortText(move)} cannot stand beside a fork. Only one <goto> or one <join> can.`);
  }

  // A goto beside forks is their `next`. It needs an allowed transition of its own only if the state lists any goto.
  const isNext = forks.length > 0 && move?.name === 'goto' && !policy.allowed?.some(({ tag }) => tag === 'goto');
  const permitted: Tag[] = [];
  for (const tag of move ? [...forks, move] : forks) {
    const outcome = tag === move && isNext ? tag : checkAllowed(tag, tag === move ? undefined : move, policy);
    if ('problem' in outcome) return outcome;
    permitted.push(outcome);
  }
  return combine(permitted.slice(0, forks.length), permitted[forks.length], false);
}

/** Checks a tag against the allowed transitions and completes it. A fork without `next` goes on where `move` does. */
function checkAllowed(tag: Tag, move: Tag | undefined, { allowed }: Policy): Tag | Bad {
  if (!allowed?.length) return tag;
  const asMeant = move ? { ...tag, attributes: copyAttributes({ next: move.body }, tag.attributes) } : tag;
  const [entry, rival] = matchingEntries(asMeant, allowed);
  if (!entry) return bad(`${shortText(tag)} is not one of this state's allowed transitions.`);
  if (rival) return bad(`${shortText(tag)} fits several allowed transitions. Write all the attributes of one.`);
  return fillIn(tag, entry);
}

function combine(forks: Tag[], move: Tag | undefined, implicit: boolean): Choice {
  for (const tag of move ? [...forks, move] : forks) {
    const [problem] = checkTag(tag);
    if (problem) return bad(problem.message);
  }
  let next = move?.body;
  for (const { name, attributes } of forks) {
    if (!attributes.next) {
      if (move) continue;
      return bad(`<${name}> has no next. Add next="STATE", or one <goto> or <join> beside the forks.`);
    }
    if (next !== undefined && !sameTarget(next, attributes.next)) {
      return bad(`the forks go on to both ${clip(next)} and ${clip(attributes.next)}. This agent can go to only one.`);
    }
    if (attributes.next.length > (next?.length ?? 0)) next = attributes.next;
  }
  const own: Tag = move ?? { name: 'goto', attributes: copyAttributes(), body: next ?? '' };
  return { kind: 'chosen', transition: { forks, move: own }, implicit };
}

/** Tags from `ray emit` have not been through the parser. */
function trimTag({ name, attributes, body }: Tag): Tag {
  const copy = copyAttributes(attributes);
  for (const key of STATE_ATTRIBUTES) if (copy[key] !== undefined) copy[key] = copy[key].trim();
  return { name, attributes: copy, body: name === 'result' ? body : body.trim() };
}

function identical(a: Tag, b: Tag): boolean {
  const names = Object.keys(a.attributes);
  if (a.name !== b.name || a.body !== b.body || names.length !== Object.keys(b.attributes).length) return false;
  return names.every((name) => a.attributes[name] === b.attributes[name]);
}

function shortText({ name, attributes, body }: Tag): string {
  const shown = STATE_ATTRIBUTES.filter((key) => attributes[key]);
  const opening = [name, ...shown.map((key) => `${key}="${clip(attributes[key] ?? '')}"`)].join(' ');
  return `<${opening}>${hasTarget(name) || name === 'result' ? clip(body.trim()) : '…'}</${name}>`;
}

function bad(problem: string): Bad {
  return { kind: 'bad', problem };
}

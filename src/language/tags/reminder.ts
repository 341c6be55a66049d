import { entersWorkflow, pushesReturn } from './check-tag.js';
import { type AllowedTransition, STATE_ATTRIBUTES } from './tag.js';

const WHAT_WAS_MEANT: string =
  'Say what you meant, with the tag on a line of its own. If you write a mentioned tag again it will be followed, so leave out any that you do not mean.';

/** What a model is told after a bad output. It goes to the same conversation, so it does not repeat the task. */
export function writeReminder(
  problem: string,
  allowed: AllowedTransition[] | undefined,
  aboutMentions = false,
): string {
  const question = aboutMentions ? ` ${WHAT_WAS_MEANT}` : '';
  const opening = `The workflow cannot go on from your last message: ${problem}\n\nDo not do the work again.${question}`;
  if (!allowed?.length) {
    return `${opening} Reply with the transition tag that your instructions call for, such as <goto>STATE</goto> or <result>TEXT</result>.`;
  }
  const choices = [...new Set(allowed.map(writeChoice))];
  const lead = choices.length === 1 ? 'Reply with this tag' : 'Reply with the one of these tags that fits';
  return `${opening} ${lead}, and fill in any part in square brackets:\n\n${choices.join('\n')}`;
}

/** Other attributes are left out, since the entry fills them in. */
function writeChoice({ tag, target, payload, attributes }: AllowedTransition): string {
  const states: Record<string, string> = pushesReturn(tag) ? { return: '[state]', ...attributes } : attributes;
  const written = STATE_ATTRIBUTES.flatMap((name) => (states[name] === undefined ? [] : `${name}="${states[name]}"`));
  let body = target ?? (entersWorkflow(tag) ? '[workflow]' : '[state]');
  if (tag === 'result') body = payload ?? '[your result]';
  if (tag === 'ask') body = '[your question]';
  return `<${[tag, ...written].join(' ')}>${body}</${tag}>`;
}

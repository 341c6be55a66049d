import type { Steering } from '../../agents/backend.js';
import type { Steer } from '../../machine/agent.js';
import type { Step } from '../context.js';

export interface TurnSteering extends Steering {
  /** What was sent before this turn, to go after its prompt. */
  waiting: string;
  /** Those that the turn's conversation has. The others wait for the next turn. */
  taken(): number[] | undefined;
  stop(): void;
}

export function startSteering({ request, context }: Step): TurnSteering {
  const wordsOf = ({ text }: Steer): string =>
    `The person who runs this workflow says: ${context.secrets.mask(context.blobs.getText(text))}`;
  const taken = request.steers?.map(({ seq }) => seq) ?? [];
  let stop: (() => void) | undefined;
  return {
    waiting: (request.steers ?? []).map((steer) => `\n\n${wordsOf(steer)}`).join(''),
    subscribe(listener: (text: string, delivered: () => void) => void): void {
      stop = context.watchSteering?.((steer) => listener(wordsOf(steer), () => taken.push(steer.seq)));
    },
    taken: (): number[] | undefined => (taken.length > 0 ? taken : undefined),
    stop: (): void => stop?.(),
  };
}

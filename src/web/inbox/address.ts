import type { Ask } from '../../server/api/asks.js';
import { pathTo } from '../route.js';

/** A rewound run repeats the ask ids of its original, so an ask is known only by both. */
export type AskAddress = Pick<Ask, 'run_id' | 'ask_id'>;

/** Where an ask is answered in the API, where it is shown in the page, and the key of its draft. */
export function pathOfAsk({ run_id, ask_id }: AskAddress): string {
  return pathTo(['runs', run_id, 'asks', ask_id]);
}

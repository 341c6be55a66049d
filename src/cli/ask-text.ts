import { clip } from '../base/clip.js';
import { statsText } from '../base/patch.js';
import type { AskView } from '../runner/views/schemas/asking.js';

/** An ask in a listing. With no daemon, one stays open past its deadline until its run is resumed. */
export function askText({ prompt, timeout_at, diff }: AskView, length: number): string {
  const expired = timeout_at !== undefined && Date.parse(timeout_at) <= Date.now();
  return `${expired ? `(expired at ${timeout_at}) ` : ''}${diff ? `(${statsText(diff.stats)}) ` : ''}${clip(prompt, length)}`;
}

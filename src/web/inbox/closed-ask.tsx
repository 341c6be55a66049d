import type { VNode } from 'preact';
import type { AskItem } from '../../server/api/history.js';
import { readDraft } from '../data/drafts.js';
import { Notice } from '../parts/layout.js';
import { Output } from '../parts/output.js';
import { Ago } from '../parts/time.js';

const TITLES: Record<AskItem['outcome'], string> = {
  answered: 'Answered elsewhere',
  expired: 'The deadline passed before an answer came',
  withdrawn: 'The files changed after this was asked, so a new ask shows the new change.',
  cancelled: 'The run was cancelled',
  open: 'This ask takes no answer now',
};

/** What became of an ask that was not answered here, with whatever was typed for it. */
export function ClosedAsk({ ask, path }: { ask: AskItem; path: string }): VNode {
  const { text, comment } = readDraft<{ text: string; comment?: string }>(path) ?? {};
  const draft = text || comment;
  return (
    <>
      <Notice tone="warn" title={ask.via === 'web' && !draft ? 'Already answered' : TITLES[ask.outcome]}>
        {ask.by && `By ${ask.by} through ${ask.via}, `}
        {ask.closed_at && <Ago at={ask.closed_at} />}
        {ask.answer && <Output text={ask.answer} />}
        {ask.comment && <p>Comment: {ask.comment}</p>}
      </Notice>
      {draft && draft !== ask.answer && draft !== ask.comment && (
        <div class="field">
          <strong>Your draft, which was not applied</strong>
          <Output text={draft} />
        </div>
      )}
    </>
  );
}

import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Ask } from '../../server/api/asks.js';
import { useDraft } from '../data/drafts.js';
import { multipart, type Upload } from '../data/multipart.js';
import { blankEntry, jsonOf } from '../forms/entry.js';
import { TextField } from '../forms/fields.js';
import { Form } from '../forms/form.js';
import { SchemaField, type SchemaValue } from '../forms/schema-field.js';
import { shapeOf } from '../forms/shape.js';
import { pathOfAsk } from './address.js';
import { UploadFields } from './uploads.js';

/** A click that comes sooner than this after the buttons appear was aimed at what stood there before. */
const SETTLE_MS = 400;

export function AnswerForm({ ask, onAnswer }: { ask: Ask; onAnswer(body: object): Promise<void> }): VNode {
  const { options, file_affordance: affordance } = ask;
  // Each reload brings an equal schema as a new object.
  const shape = useMemo(() => (ask.schema === undefined ? undefined : shapeOf(ask.schema)), []);
  const entry = shape && shape.kind !== 'json' ? blankEntry(shape) : undefined;
  const [draft, setDraft] = useDraft<SchemaValue & { comment?: string }>(pathOfAsk(ask), {
    entry,
    text: shape && entry !== undefined ? jsonOf(shape, entry) : '',
  });
  const [uploads, setUploads] = useState<Upload[]>([]);
  const [fresh, setFresh] = useState(true);
  useEffect(() => void setTimeout(() => setFresh(false), SETTLE_MS), []);

  function submit(option: string | undefined): Promise<void> {
    const response = options ? (option ?? '') : draft.text;
    const fields = { response, ...(draft.comment && { comment: draft.comment }) };
    return onAnswer(uploads.length === 0 ? fields : multipart(fields, uploads));
  }

  return (
    <Form onSubmit={submit} buttonsOnly={options !== undefined}>
      {!options && shape && <SchemaField shape={shape} schema={ask.schema} value={draft} onChange={setDraft} />}
      {!options && !shape && (
        <TextField
          label="Your answer"
          rows={3}
          value={draft.text}
          onChange={(text: string): void => setDraft({ text })}
        />
      )}
      {affordance && <UploadFields affordance={affordance} uploads={uploads} onChange={setUploads} />}
      {options && (
        <TextField
          label="Comment"
          hint="Optional. It is sent with your choice."
          rows={2}
          value={draft.comment ?? ''}
          onChange={(comment: string): void => setDraft({ ...draft, comment })}
        />
      )}
      {options ? (
        <fieldset class="field">
          <legend>Your answer</legend>
          <div class="row options">
            {options.map((option) => (
              <button key={option} type="submit" disabled={fresh} value={option}>
                {option}
              </button>
            ))}
          </div>
        </fieldset>
      ) : (
        <div class="row">
          <button type="submit" disabled={fresh} class="primary">
            {draft.text || uploads.length > 0 || shape ? 'Send answer' : 'Send empty answer'}
          </button>
          <small class="muted shortcut">
            <kbd>Ctrl</kbd> <kbd>Enter</kbd>
          </small>
        </div>
      )}
    </Form>
  );
}

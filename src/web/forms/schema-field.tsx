import type { VNode } from 'preact';
import { Button } from '../parts/layout.js';
import { Output } from '../parts/output.js';
import { blankEntry, type Entry, jsonOf, parseEntry } from './entry.js';
import { TextField } from './fields.js';
import type { Shape } from './shape.js';
import { ShapeField, whyNotJson } from './shape-field.js';

/** JSON text, with the form's entry unless it is being typed as JSON. */
export interface SchemaValue {
  text: string;
  entry?: Entry;
}

interface Props {
  schema: unknown;
  shape: Shape;
  value: SchemaValue;
  onChange(value: SchemaValue): void;
}

/** A JSON value that is entered through a form, or typed. */
export function SchemaField({ schema, shape, value: { text, entry }, onChange }: Props): VNode {
  const enter = (changed: Entry): void => onChange({ entry: changed, text: jsonOf(shape, changed) });
  if (entry !== undefined) {
    return (
      <>
        <ShapeField shape={shape} required entry={entry} onChange={enter} />
        <div>
          <Button class="quiet" onClick={(): void => onChange({ text })}>
            Edit as JSON
          </Button>
        </div>
      </>
    );
  }
  const fitting = text.trim() ? parseEntry(shape, text) : blankEntry(shape);
  return (
    <>
      <TextField
        label="Your answer, as JSON"
        required
        code
        rows={6}
        value={text}
        error={whyNotJson(text)}
        onChange={(typed: string): void => onChange({ text: typed })}
      />
      <details>
        <summary>Schema</summary>
        <Output text={JSON.stringify(schema, null, 2)} />
      </details>
      {shape.kind !== 'json' && (
        <div class="row">
          <Button class="quiet" disabled={fitting === undefined} onClick={(): void => enter(fitting ?? '')}>
            Edit as a form
          </Button>
          {fitting === undefined && <small class="muted">The form cannot hold this text.</small>}
        </div>
      )}
    </>
  );
}

import { nanoid } from 'nanoid';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { inputsSchema } from '../../base/inputs-schema.js';
import type { Started, StartRun } from '../../server/api/runs.js';
import type { Workflow } from '../../server/api/workflows.js';
import { useDraft } from '../data/drafts.js';
import { send } from '../data/http.js';
import { dollars } from '../format.js';
import { blankEntry, type Entry, jsonOf } from '../forms/entry.js';
import { TextField } from '../forms/fields.js';
import { Form } from '../forms/form.js';
import { shapeOf } from '../forms/shape.js';
import { ShapeField, whyNotJson } from '../forms/shape-field.js';
import { linkTo, pathTo } from '../route.js';

const BLANK = { input: '', budget: '', model: '', directory: '' };

/** An entry holds its fields by position, so it counts only for the schema that it was typed for. */
type Draft = typeof BLANK & { vars?: { schema: string; entry: Entry } };

export function LaunchForm({ workflow: { id, input, inputs, default_budget } }: { workflow: Workflow }): VNode {
  const [draft, setDraft] = useDraft<Draft>(pathTo(['workflows', id]), BLANK);
  const schema = JSON.stringify(inputs ?? {});
  const shape = useMemo(() => (schema === '{}' ? undefined : shapeOf(inputsSchema(inputs))), [schema]);
  const entry = draft.vars?.schema === schema ? draft.vars.entry : shape ? blankEntry(shape) : '';
  // Sending the same form again, after a reply that was lost, starts no second run.
  const key = useMemo(() => nanoid(), [draft]);
  const restored = useMemo(() => Boolean(draft.model || draft.directory), []);
  const bind = (name: keyof typeof BLANK): { value: string; onChange(value: string): void } => ({
    value: draft[name],
    onChange: (value: string): void => setDraft({ ...draft, [name]: value }),
  });

  async function launch(): Promise<void> {
    const vars = shape && jsonOf(shape, entry);
    if (vars && whyNotJson(vars)) throw new Error('A field that takes JSON holds something else. Correct it.');
    const body: StartRun = {
      workflow_id: id,
      input: (input.mode !== 'none' && draft.input) || undefined,
      vars: vars && JSON.parse(vars),
      budget: draft.budget || undefined,
      model: draft.model.trim() || undefined,
      working_directory: draft.directory.trim() || undefined,
    };
    const { run_id } = await send<Started>('POST', '/runs', body, { 'Idempotency-Key': key });
    setDraft(undefined);
    location.hash = linkTo('runs', run_id);
  }

  const fallback = default_budget > 0 ? dollars(default_budget) : "the daemon's default";
  return (
    <Form onSubmit={launch} submit="Launch">
      {input.mode !== 'none' && (
        <TextField
          {...bind('input')}
          label={input.label || 'Input'}
          hint={input.description}
          required={input.mode === 'required'}
          rows={3}
        />
      )}
      {shape && (
        <ShapeField
          shape={shape}
          required
          entry={entry}
          onChange={(changed: Entry): void => setDraft({ ...draft, vars: { schema, entry: changed } })}
        />
      )}
      <TextField {...bind('budget')} label="Budget in USD" hint={`If left empty, ${fallback}`} />
      <details open={restored}>
        <summary>More settings</summary>
        <div class="stack">
          <TextField {...bind('model')} label="Model" hint="For the states that name none" />
          <TextField {...bind('directory')} label="Working directory" hint="On the daemon's machine" code />
        </div>
      </details>
    </Form>
  );
}

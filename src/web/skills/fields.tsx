import type { VNode } from 'preact';
import type { Routines, SkillDetail, SkillEdit } from '../../server/api/skills.js';
import { useQuery } from '../data/query.js';
import { SelectField, TextField } from '../forms/fields.js';
import type { Draft, Values } from './draft.js';

export function valuesOf({ fields, body }: SkillDetail): Values {
  const texts = Object.entries(fields).map(([key, value]) => [key, [value || []].flat().join(', ')]);
  return { ...Object.fromEntries(texts), body };
}

export function editOf({ body, ...values }: Values): SkillEdit {
  const fields = Object.entries(values).map(([key, value]) => {
    if (key === 'dangerous' || key === 'cronOnly') return [key, value ? true : null];
    const names = value.split(',').flatMap((name) => name.trim() || []);
    return [key, key === 'tags' || key === 'context' ? (names.length > 0 ? names : null) : value];
  });
  return { body, fields: Object.fromEntries(fields) };
}

export function SkillFields({ draft, skill }: { draft: Draft; skill?: SkillDetail }): VNode {
  return (
    <>
      <TextField label="Description" hint="What it does, and when to use it" rows={1} {...draft.bind('description')} />
      <TextField label="Instructions" hint="Markdown" rows={8} code {...draft.bind('body')} />
      {skill?.kind !== 'service' && (
        <details open={skill?.routine !== undefined}>
          <summary>Schedule</summary>
          <Schedule draft={draft} />
        </details>
      )}
      <details>
        <summary>More</summary>
        <div class="stack">
          <TextField label="Label" {...draft.bind('label')} />
          <TextField label="Version" {...draft.bind('version')} />
          <TextField label="Tags" hint="With commas between them" {...draft.bind('tags')} />
          <TextField
            label="Required key"
            hint="An environment variable that must be set"
            code
            {...draft.bind('requiresKey')}
          />
          <Check label="Mark it as dangerous" {...draft.bind('dangerous')} />
        </div>
      </details>
    </>
  );
}

function Schedule({ draft }: { draft: Draft }): VNode {
  const { data } = useQuery<Routines>('/routines', () => false);
  const window = draft.bind('window');
  const named = Object.entries(data?.windows ?? {}).map(([value, spans]) => ({
    value,
    label: `${value} (${spans.join(', ')})`,
  }));
  const choices = [{ value: '', label: 'Any time' }, ...named];
  if (!choices.some(({ value }) => value === window.value)) choices.push({ value: window.value, label: window.value });
  return (
    <div class="stack">
      <TextField
        label="Cooldown"
        hint="The least gap between firings on the tick: 90m, 2d. By default 6h."
        {...draft.bind('cooldown')}
      />
      <SelectField label="Window" hint="When the tick may pick it" choices={choices} {...window} />
      <TextField
        label="Cron"
        hint={`Such as 30 8 * * mon-fri, in ${data?.time_zone ?? 'its time zone'}`}
        code
        {...draft.bind('cron')}
      />
      <Check label="Only by cron, never on the tick" {...draft.bind('cronOnly')} />
      <TextField
        label="Context"
        hint={`Facts for the prompt. By default all: ${data?.facts.join(', ') ?? ''}`}
        {...draft.bind('context')}
      />
    </div>
  );
}

export function Check({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange(value: string): void;
}): VNode {
  return (
    <div class="row">
      <label class="choice">
        <input type="checkbox" checked={value !== ''} onChange={(): void => onChange(value ? '' : 'true')} />
        {label}
      </label>
    </div>
  );
}

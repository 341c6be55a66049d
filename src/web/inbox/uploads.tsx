import type { VNode } from 'preact';
import type { FileAffordance } from '../../server/api/asks.js';
import type { Upload } from '../data/multipart.js';
import { bytes, count } from '../format.js';
import { type Control, Field } from '../forms/fields.js';
import { Button } from '../parts/layout.js';

interface Props {
  affordance: FileAffordance;
  uploads: Upload[];
  onChange(uploads: Upload[]): void;
}

export function UploadFields({ affordance: { slots, bucket }, uploads, onChange }: Props): VNode {
  function fill(field: string, event: Event): void {
    const chosen = filesOf(event).map((file) => ({ field, file }));
    onChange([...uploads.filter((upload) => upload.field !== field), ...chosen]);
  }
  return (
    <>
      {slots?.map(({ name, mime }) => (
        <Field key={name} label={name} required hint={mime.join(' or ')}>
          {(control: Control): VNode => (
            <input
              {...control}
              type="file"
              accept={mime.join(',')}
              onChange={(event: Event): void => fill(name, event)}
            />
          )}
        </Field>
      ))}
      {bucket && <Bucket limits={bucket} uploads={uploads} onChange={onChange} />}
    </>
  );
}

type Limits = NonNullable<FileAffordance['bucket']>;

function Bucket({ limits, uploads, onChange }: Omit<Props, 'affordance'> & { limits: Limits }): VNode {
  const { max_count, max_size_per_file, max_total_size, mime } = limits;
  const sizes = `Up to ${count(max_count, 'file')}, ${bytes(max_size_per_file)} each and ${bytes(max_total_size)} in all`;
  const error = whyRefused(
    limits,
    uploads.map(({ file }) => file),
  );

  function add(event: Event): void {
    const added = filesOf(event).map((file) => ({ field: 'files', file }));
    onChange([...uploads.filter(({ file }) => !added.some((other) => other.file.name === file.name)), ...added]);
    // The list below is what is sent.
    (event.target as HTMLInputElement).value = '';
  }

  return (
    <>
      <Field label="Attach files" hint={[sizes, ...mime].join(' · ')} error={error}>
        {(control: Control): VNode => (
          <input
            {...control}
            ref={(input: HTMLInputElement | null): void => input?.setCustomValidity(error ?? '')}
            class="bucket"
            type="file"
            multiple
            accept={mime.join(',')}
            onChange={add}
          />
        )}
      </Field>
      {uploads.map((upload) => (
        <div key={upload.file.name} class="row">
          <span>{upload.file.name}</span>
          <small class="muted">{bytes(upload.file.size)}</small>
          <Button
            class="quiet"
            aria-label={`Remove ${upload.file.name}`}
            onClick={(): void => onChange(uploads.filter((other) => other !== upload))}
          >
            Remove
          </Button>
        </div>
      ))}
    </>
  );
}

/** Checks the limits before anything is uploaded. The daemon checks them again. */
function whyRefused({ max_count, max_size_per_file, max_total_size }: Limits, files: File[]): string | undefined {
  const large = files.find(({ size }) => size > max_size_per_file);
  if (large) return `${large.name} is over the limit of ${bytes(max_size_per_file)}. Remove it.`;
  if (files.length > max_count) return `This ask takes up to ${count(max_count, 'file')}. Remove some.`;
  const total = files.reduce((sum, { size }) => sum + size, 0);
  return total > max_total_size ? `Together the files are over ${bytes(max_total_size)}. Remove some.` : undefined;
}

function filesOf(event: Event): File[] {
  return [...((event.target as HTMLInputElement).files ?? [])];
}

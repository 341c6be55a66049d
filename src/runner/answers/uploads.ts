import { statSync } from 'node:fs';
import { basename } from 'node:path';
import mime from 'mime';
import { RayError } from '../../base/error.js';
import type { Uploads } from '../../language/asks/ask-spec.js';
import type { Ask, Refusal } from '../../machine/ask.js';
import { type UploadLimits, uploadLimits } from './upload-limits.js';

export type { UploadLimits };

export interface Attachment {
  path: string;
  /** The file's own name, if the path does not end in it. */
  name?: string;
  /** The slot that it fills. It may be left out if the ask has only one, or the file is named as the slot is. */
  slot?: string;
  /** Taken from the name if left out. */
  contentType?: string;
}

interface Upload {
  name: string;
  path: string;
  size: number;
  contentType: string;
}

export function describeAttachments(files: Attachment[], uploads: Uploads | undefined): Upload[] {
  const slots = uploads?.mode === 'slot' ? uploads.slots : undefined;
  return files.map(({ path, name = basename(path), slot, contentType }) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) throw new RayError('usage', `cannot attach ${path}: it is not a file. Nothing was changed.`);
    const declared = contentType?.split(';')[0]?.trim().toLowerCase();
    // Many clients send the generic type for every file.
    const known = declared === 'application/octet-stream' ? undefined : declared;
    return {
      name: slots ? (slot ?? (slots.length === 1 ? slots[0]?.name : undefined) ?? name) : name,
      path,
      size: stats.size,
      contentType: known || (mime.getType(name) ?? 'application/octet-stream'),
    };
  });
}

export function checkUploads(ask: Ask, files: Upload[], defaults?: Partial<UploadLimits>): Refusal | undefined {
  const { uploads } = ask;
  if (!uploads) return refuse('slot_extra', 'This ask takes no files.');
  const { maxCount, maxSize, maxTotalSize } = uploadLimits(uploads, defaults);
  const slots = uploads.mode === 'slot' ? uploads.slots : [];
  // Two names that differ only in case are one file on Windows and macOS.
  const shown = new Set(ask.files.map((file) => file.name.toLowerCase()));
  const seen = new Set<string>();
  for (const { name, size, contentType } of files) {
    const slot = slots.find((candidate) => candidate.name === name);
    const types = uploads.mode === 'bucket' ? uploads.mime : slot?.mime;
    if (!types)
      return refuse(
        'slot_extra',
        `The ask has no slot ${name}. Its slots: ${slots.map((each) => each.name).join(', ')}.`,
      );
    if (!isPlainName(name))
      return refuse('filename', `${JSON.stringify(name)} is not a plain file name. Rename the file.`);
    if (seen.has(name.toLowerCase())) return refuse('duplicate_filename', `Two files are named ${name}. Rename one.`);
    if (shown.has(name.toLowerCase()))
      return refuse('collision_with_staged', `The ask shows a file named ${name}. Rename yours.`);
    if (size > maxSize) return refuse('max_file_size', `${name} has ${size} bytes, and the limit is ${maxSize}.`);
    if (!accepts(types, contentType))
      return refuse('mime_not_allowed', `${name} is ${contentType}, not ${types.join(' or ')}.`);
    seen.add(name.toLowerCase());
  }
  const missing = slots.find(({ name }) => !seen.has(name.toLowerCase()));
  if (missing) return refuse('slot_missing', `The slot ${missing.name} needs a file.`);
  if (files.length > maxCount) return refuse('max_count', `${files.length} files came, and the limit is ${maxCount}.`);
  const total = files.reduce((sum, { size }) => sum + size, 0);
  return total > maxTotalSize
    ? refuse('max_total_size', `The files have ${total} bytes, and the limit is ${maxTotalSize}.`)
    : undefined;
}

function isPlainName(name: string): boolean {
  return /^[^.\s/\\:\p{Cc}][^/\\:\p{Cc}]*$/u.test(name) && Buffer.byteLength(name) <= 255;
}

function accepts(types: string[], contentType: string): boolean {
  const matches = [contentType, `${contentType.split('/')[0]}/*`, '*/*'];
  return types.length === 0 || types.some((type) => matches.includes(type.toLowerCase()));
}

function refuse(constraint: string, message: string): Refusal {
  return { constraint, message };
}

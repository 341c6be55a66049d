/** A text or file that is kept beside the journal. */
export interface BlobRef {
  sha256: string;
  size: number;
}

/** A text whose secrets were masked before it was stored. */
export interface MaskedText extends BlobRef {
  /** Where each mask stands, as JSON. Any other `[NAME]` in the text is someone's own words, and is never filled in. */
  masks?: Text;
}

/** A text of up to `INLINE_BYTES` with no secret is always inline and any other never, so equal texts have equal forms. */
export type Text = string | MaskedText;

export const INLINE_BYTES: number = 4096;

export interface StoredFile extends BlobRef {
  name: string;
  /** Where a displayed file was, relative to the task folder. */
  source?: string;
  contentType?: string;
}

/** Holds the bulk that the machine only refers to. */
export interface Blobs {
  putText(text: string): Text;
  getText(text: Text): string;
  putBytes(chunks: Iterable<Buffer>): BlobRef;
  /** Where the content can be read. Throws if it is no longer what was stored. */
  pathOf(blob: BlobRef): string;
}

export function sameText(a: Text, b: Text): boolean {
  return typeof a === 'string' || typeof b === 'string' ? a === b : a.sha256 === b.sha256;
}

/** Something that an agent has saved. With `json` the text is JSON, and stands for what it spells. */
export interface Value {
  text: Text;
  json?: boolean;
}

/** Never changed in place, so that agents and frames can share them. */
export type Values = [name: string, value: Value][];

export function withValues(values: Values | undefined, added: Values | undefined): Values | undefined {
  return added?.length ? [...new Map([...(values ?? []), ...added])] : values;
}

/** A text or file that is kept beside the journal. */
export interface BlobRef {
  sha256: string;
  size: number;
}

/** A text of up to `INLINE_BYTES` is always inline and a longer one never, so equal texts have equal forms. */
export type Text = string | BlobRef;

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
  putFile(path: string): BlobRef;
  /** Where the content can be read. */
  pathOf(blob: BlobRef): string;
}

export function sameText(a: Text, b: Text): boolean {
  return typeof a === 'string' || typeof b === 'string' ? a === b : a.sha256 === b.sha256;
}

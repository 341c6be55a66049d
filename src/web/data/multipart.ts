import { customAlphabet } from 'nanoid';

/** `field` is the name under which the file is sent. */
export interface Upload {
  field: string;
  file: File;
}

/** A form as a request's body. FormData would turn each line break of an answer into CRLF. */
export function multipart(fields: Record<string, string>, uploads: Upload[]): Blob {
  // A blob's type is put in lower case, and the boundary is a part of it.
  const boundary = customAlphabet('0123456789abcdef', 40)();
  const head = (name: string): string => `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}`;
  const texts = Object.entries(fields).map(([name, text]) => `${head(name)}\r\n\r\n${text}\r\n`);
  const files = uploads.flatMap(({ field, file }) => [
    `${head(field)}; filename=${quoted(file.name)}\r\nContent-Type: ${file.type || 'application/octet-stream'}\r\n\r\n`,
    file,
    '\r\n',
  ]);
  return new Blob([...texts, ...files, `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
}

function quoted(name: string): string {
  return `"${name.replace(/["\r\n]/g, encodeURIComponent)}"`;
}

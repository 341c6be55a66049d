import { isUtf8 } from 'node:buffer';
import { type Entry, getFileNameLowLevel, validateFileName, type ZipFile } from 'yauzl';
import { RayError } from '../../base/error.js';
import { sizeText } from '../../base/files.js';

export interface ZipLimits {
  /** Of all the files, unpacked. */
  maxBytes: number;
  maxEntries: number;
}

export interface Member {
  entry: Entry;
  parts: string[];
  folder: boolean;
  executable: boolean;
}

const UTF8_NAME = 0x800;
const TYPE_BITS = 0o170000;
/** Zips made on Windows give no type. */
const PLAIN_TYPES: number[] = [0, 0o100000, 0o040000];

/** What a zip would unpack to, judged by its index alone, so that a bad one is refused before a byte is written. */
export async function listMembers(zip: ZipFile, limits: ZipLimits, label: string): Promise<Member[]> {
  if (zip.entryCount > limits.maxEntries) {
    const excess = `${zip.entryCount} entries, more than the limit of ${limits.maxEntries}`;
    throw new RayError('limit', `${label}: holds ${excess}. Pack fewer files.`);
  }
  const members = new Map<string, Member>();
  let bytes = 0;
  for await (const entry of zip.eachEntry()) {
    const member = toMember(entry, label);
    if (!member) continue;
    bytes += entry.uncompressedSize;
    if (bytes > limits.maxBytes) {
      throw new RayError('limit', `${label}: unpacks to more than the limit of ${sizeText(limits.maxBytes)}.`);
    }
    const name = member.parts.join('/');
    const twin = members.get(name);
    if (twin && !(twin.folder && member.folder)) throw refusal(label, `holds ${name} twice`);
    members.set(name, member);
  }
  return unwrap([...members.values()]);
}

export function refusal(label: string, cause: string): RayError {
  return new RayError('invalid', `${label}: ${cause}. Nothing was unpacked; make the zip again.`);
}

function toMember(entry: Entry, label: string): Member | undefined {
  // Finder and others write UTF-8 names without setting the flag that says so.
  const flags = isUtf8(entry.fileNameRaw) ? UTF8_NAME : 0;
  const name = getFileNameLowLevel(flags, entry.fileNameRaw, entry.extraFields, false);
  if (validateFileName(name)) throw refusal(label, `${name} would land outside the zip's folder`);
  const parts = name.split('/').filter((part) => part !== '' && part !== '.');
  if (parts.length === 0 || parts.includes('__MACOSX') || parts.at(-1) === '.DS_Store') return undefined;
  const mode = entry.externalFileAttributes >>> 16;
  if (!PLAIN_TYPES.includes(mode & TYPE_BITS)) throw refusal(label, `${name} is a link or another special file`);
  if (entry.isEncrypted()) throw refusal(label, `${name} is encrypted`);
  return { entry, parts, folder: name.endsWith('/'), executable: (mode & 0o100) !== 0 };
}

/** Drops a top folder that holds everything. Stored runs hold paths into zips, so this rule must not change. */
function unwrap(members: Member[]): Member[] {
  const top = members[0]?.parts[0];
  const wrapped = members.every(({ parts, folder }) => parts[0] === top && (folder || parts.length > 1));
  return wrapped ? members.map((member) => ({ ...member, parts: member.parts.slice(1) })) : members;
}

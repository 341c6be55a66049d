import type { VNode } from 'preact';
import { MAX_SHOWN_PATCH_BYTES, patchLines } from '../../base/patch.js';
import { addressOf, request } from '../data/http.js';
import { useQuery } from '../data/query.js';
import { bytes } from '../format.js';
import { Loaded } from '../parts/loaded.js';
import { Markdown } from '../parts/markdown.js';
import { Output } from '../parts/output.js';
import { pathTo } from '../route.js';
import { type AskAddress, pathOfAsk } from './address.js';

const IMAGE = /^image\/(png|jpeg|gif|webp)/;
const TEXT = /^text\/|json|xml|yaml|toml|javascript|x-sh\b|sql/;
const PATCH_NAME = /\.(diff|patch)$/i;
const TEXT_NAME = /\.(log|py|rs|go|ts|tsx)$/i;
const MAX_PREVIEW_BYTES = 256 * 1024;

interface ShownFile {
  name: string;
  size: number;
  content_type?: string;
}

export function FileList({ address, files }: { address: AskAddress; files: ShownFile[] }): VNode {
  return (
    <>
      {files.map((file) => (
        <Preview key={file.name} file={file} path={pathOfAsk(address) + pathTo(['files', file.name])} />
      ))}
    </>
  );
}

function Preview({ file: { name, size, content_type: type = '' }, path }: { file: ShownFile; path: string }): VNode {
  const inline = addressOf(`${path}?disposition=inline`);
  const form = PATCH_NAME.test(name) ? 'patch' : type.startsWith('text/markdown') ? 'markdown' : 'plain';
  const isText =
    form === 'patch'
      ? size <= MAX_SHOWN_PATCH_BYTES
      : (TEXT.test(type) || TEXT_NAME.test(name)) && size <= MAX_PREVIEW_BYTES;
  return (
    <figure class="file">
      <figcaption class="row">
        <strong>{name}</strong>
        <small class="muted">{bytes(size)}</small>
        {(IMAGE.test(type) || type === 'application/pdf') && (
          <a href={inline} target="_blank" rel="noopener" aria-label={`Open ${name}`}>
            Open
          </a>
        )}
        <a href={addressOf(path)} download={name} aria-label={`Download ${name}`}>
          Download
        </a>
      </figcaption>
      {IMAGE.test(type) && <img src={inline} alt={name} />}
      {isText && <TextPreview path={path} form={form} />}
    </figure>
  );
}

function TextPreview({ path, form }: { path: string; form: 'patch' | 'markdown' | 'plain' }): VNode {
  const query = useQuery(
    path,
    () => false,
    async () => {
      const text = await (await request(path)).text();
      return form === 'patch' ? patchLines(text).join('\n') : text;
    },
  );
  return (
    <Loaded query={query}>
      {(text: string): VNode => (form === 'markdown' ? <Markdown text={text} /> : <Output text={text} />)}
    </Loaded>
  );
}

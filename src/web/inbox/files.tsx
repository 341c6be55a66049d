import type { VNode } from 'preact';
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
const TEXT_NAME = /\.(diff|patch|log|py|rs|go|ts|tsx)$/i;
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
  const isText = (TEXT.test(type) || TEXT_NAME.test(name)) && size <= MAX_PREVIEW_BYTES;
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
      {isText && <TextPreview path={path} markdown={type.startsWith('text/markdown')} />}
    </figure>
  );
}

function TextPreview({ path, markdown }: { path: string; markdown: boolean }): VNode {
  const query = useQuery(
    path,
    () => false,
    async () => (await request(path)).text(),
  );
  return (
    <Loaded query={query}>
      {(text: string): VNode => (markdown ? <Markdown text={text} /> : <Output text={text} />)}
    </Loaded>
  );
}

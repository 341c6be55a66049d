import { existsSync, type FSWatcher, watch } from 'node:fs';
import { basename, join } from 'node:path';
import { draftOf } from '../base/draft.js';
import { attempt } from '../base/error.js';
import { replaceFile } from '../base/files.js';
import type { Verdict } from '../machine/ask.js';
import type { Request } from '../machine/command.js';
import { listFolder, makeFolder, readIfThere, removeFile } from './files.js';

const POLL_MS = 50;
const IDLE_POLL_MS = 5000;

/** A request on its way to the owner of a run. It counts for nothing until the reply comes. */
export interface Letter {
  /** The owner's verdict, once it is recorded. Posts the request again if a new owner has thrown it away. */
  collect(): Verdict | undefined;
  withdraw(): void;
}

export function post(runFolder: string, request: Request): Letter {
  const folder = join(runFolder, 'mailbox');
  const stem = join(folder, basename(draftOf(String(Date.now())), '.draft'));
  makeFolder(folder);
  return {
    collect(): Verdict | undefined {
      // In this order, since the owner writes the reply before it removes the request.
      const waiting = existsSync(`${stem}.request`);
      const reply = readIfThere(`${stem}.reply`);
      if (reply !== undefined) return JSON.parse(reply);
      if (!waiting) replaceFile(`${stem}.request`, JSON.stringify(request));
      return undefined;
    },
    withdraw(): void {
      for (const kind of ['request', 'reply']) removeFile(`${stem}.${kind}`);
    },
  };
}

/** Handles the waiting requests, oldest first. `handle` returns only once its events are on disk. */
export function serveMailbox(runFolder: string, handle: (request: Request) => Verdict): void {
  for (const path of requestsIn(runFolder)) {
    const text = readIfThere(path);
    if (text === undefined) continue;
    replaceFile(path.replace(/request$/, 'reply'), JSON.stringify(handle(JSON.parse(text))));
    removeFile(path);
  }
}

/**
 * Calls `look` whenever a request may have come. Most owners stay only a moment, and poll. One that `isIdle` may stay for
 * days, so it turns to file events, with a slow poll for file systems that have none.
 */
export function watchMailbox(runFolder: string, isIdle: () => boolean, look: () => void): () => void {
  let watcher: FSWatcher | undefined;
  let timer = setInterval(() => {
    look();
    watcher = isIdle() ? attempt(startWatching) : undefined;
  }, POLL_MS);
  function startWatching(): FSWatcher {
    makeFolder(join(runFolder, 'mailbox'));
    const started = watch(join(runFolder, 'mailbox'), look).on('error', () => {});
    clearInterval(timer);
    timer = setInterval(look, IDLE_POLL_MS);
    look();
    return started;
  }
  return (): void => {
    clearInterval(timer);
    watcher?.close();
  };
}

/** A new owner starts with this, so that a cancel whose sender gave up long ago is not carried out now. */
export function discardRequests(runFolder: string): void {
  for (const path of requestsIn(runFolder)) removeFile(path);
}

function requestsIn(runFolder: string): string[] {
  const folder = join(runFolder, 'mailbox');
  const names = existsSync(folder) ? listFolder(folder).filter((name) => name.endsWith('.request')) : [];
  return names.sort().map((name) => join(folder, name));
}

import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { summaryLines } from '../../base/patch.js';
import type { Ask } from '../../server/api/asks.js';
import type { AskItem, HistoryItem } from '../../server/api/history.js';
import { dropDraft } from '../data/drafts.js';
import { get, HttpError, send } from '../data/http.js';
import { theRun, useQuery } from '../data/query.js';
import { Button, Notice } from '../parts/layout.js';
import { Loaded } from '../parts/loaded.js';
import { Markdown } from '../parts/markdown.js';
import { Output } from '../parts/output.js';
import { Ago, Countdown } from '../parts/time.js';
import { linkTo, pathTo } from '../route.js';
import { type AskAddress, pathOfAsk } from './address.js';
import { AnswerForm } from './answer-form.js';
import { ClosedAsk } from './closed-ask.js';
import { FileList } from './files.js';

type Found = { open: Ask; closed?: undefined } | { open?: undefined; closed: AskItem };

/** One ask, for the whole life of the component: it is keyed by its address. */
export function AskPane({ address, next }: { address: AskAddress; next?: AskAddress }): VNode {
  const path = pathOfAsk(address);
  const query = useQuery(path, theRun(address.run_id), () => find(address));
  const [stage, setStage] = useState<'reading' | 'sending' | 'sent'>('reading');
  const [source, setSource] = useState(false);
  const pane = useRef<HTMLElement>(null);
  // The event that the ask has closed can arrive before the reply to this page's own answer.
  const seen = useRef(query.data);
  if (stage !== 'sending') seen.current = query.data;

  async function answer(body: object): Promise<void> {
    setStage('sending');
    try {
      await send('POST', path, body);
    } catch (error) {
      setStage('reading');
      throw error;
    } finally {
      query.reload();
    }
    dropDraft(path);
    setStage('sent');
    pane.current?.focus({ preventScroll: true });
  }

  function show({ open, closed }: Found): VNode {
    const { prompt, agent_id } = open ?? closed;
    const live = stage === 'sent' ? undefined : open;
    return (
      <>
        <header class="card-head">
          <div>
            <h2>{open?.workflow_id ?? 'Closed ask'}</h2>
            <small class="muted">
              <a href={linkTo('runs', address.run_id)}>{address.run_id}</a> · {agent_id} · asked{' '}
              <Ago at={open ? open.created_at : closed.at} />
            </small>
          </div>
          <div class="row">
            {live?.timeout_at && <Countdown to={live.timeout_at} />}
            <Button class="quiet" aria-pressed={source} onClick={(): void => setSource(!source)}>
              Plain text
            </Button>
          </div>
        </header>
        {source ? <Output text={prompt} /> : <Markdown text={prompt} />}
        {open?.diff && <Output text={summaryLines(open.diff).join('\n')} />}
        <FileList address={address} files={open ? (open.staged_files ?? []) : closed.files} />
        <div class="answer stack">
          {live && <AnswerForm ask={live} onAnswer={answer} />}
          {stage === 'sent' && (
            <Notice tone="good" title="Answer sent">
              {closed?.answer && <Output text={closed.answer} />}
            </Notice>
          )}
          {stage !== 'sent' && closed && <ClosedAsk ask={closed} path={path} />}
          {!live && (
            <div class="row">
              {next && (
                <a class="button primary" href={`#${pathOfAsk(next)}`}>
                  Next ask
                </a>
              )}
              <a class="button" href={linkTo('runs', address.run_id)}>
                Follow the run
              </a>
            </div>
          )}
        </div>
      </>
    );
  }

  return (
    <article class="card ask" aria-label="Ask" ref={pane} tabIndex={-1} data-start>
      <a class="back" href={linkTo('inbox')}>
        ← All asks
      </a>
      <Loaded query={{ ...query, data: seen.current }}>{show}</Loaded>
    </article>
  );
}

async function find({ run_id, ask_id }: AskAddress): Promise<Found> {
  const pending = await get<Ask[]>(pathTo(['runs', run_id, 'pending-asks']));
  const open = pending.find((ask) => ask.ask_id === ask_id);
  if (open) return { open };
  const history = await get<HistoryItem[]>(pathTo(['runs', run_id, 'history']));
  const closed = history.findLast((item): item is AskItem => item.type === 'ask' && item.ask_id === ask_id);
  if (!closed) throw new HttpError(404, `Run ${run_id} has no ask ${ask_id}.`);
  return { closed };
}

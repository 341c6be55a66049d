import type { VNode } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import type { Ask } from '../../server/api/asks.js';
import { Badge } from '../parts/layout.js';
import { excerpt } from '../parts/markdown.js';
import { Ago, Countdown } from '../parts/time.js';
import { type AskAddress, pathOfAsk } from './address.js';

/** No row moves while the pointer is over the list: a closed ask keeps its place, and new ones go last. */
export function AskList({ asks, shown }: { asks: Ask[]; shown?: AskAddress }): VNode {
  const [pointed, setPointed] = useState(false);
  const open = new Map(asks.map((ask) => [pathOfAsk(ask), ask]));
  const rows = useRef(open);
  rows.current = pointed ? new Map([...rows.current, ...open]) : open;
  return (
    <ul
      class="asks"
      aria-label="Open asks"
      onPointerEnter={(): void => setPointed(true)}
      onPointerLeave={(): void => setPointed(false)}
    >
      {[...rows.current].map(([path, ask]) => (
        <li key={path}>
          <a
            href={`#${path}`}
            class={open.has(path) ? undefined : 'closed'}
            aria-current={shown && path === pathOfAsk(shown) ? 'true' : undefined}
          >
            <Row ask={ask} open={open.has(path)} />
          </a>
        </li>
      ))}
    </ul>
  );
}

function Row({ ask, open }: { ask: Ask; open: boolean }): VNode {
  const text = useMemo(() => excerpt(ask.prompt), [ask.prompt]);
  return (
    <>
      <span class="ask-head">
        <strong>{ask.workflow_id}</strong>
        {!open && <Badge>Closed</Badge>}
        {open &&
          (ask.timeout_at ? (
            <Countdown to={ask.timeout_at} />
          ) : (
            <small class="muted">
              <Ago at={ask.created_at} />
            </small>
          ))}
      </span>
      <span class="excerpt">{text}</span>
    </>
  );
}

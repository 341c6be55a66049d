import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useEvents } from '../data/events.js';
import { Card } from '../parts/layout.js';

const MAX_LENGTH = 20_000;

/** What the run's steps have printed and done since the page was opened. */
export function Activity({ runId }: { runId: string }): VNode | null {
  const [text, setText] = useState('');
  const box = useRef<HTMLPreElement>(null);
  const following = useRef(true);

  useEvents((event) => {
    if (!('AgentID' in event) || event.RunID !== runId) return;
    const add = (line: string): void =>
      setText((before) => `${before}${event.AgentID}: ${line.trimEnd()}\n`.slice(-MAX_LENGTH));
    if (event.type === 'print_output') add(event.Content);
    if (event.type === 'progress_message') add(event.Message);
    if (event.type === 'tool_invocation') add(`${event.ToolName} ${event.Detail}`);
  });

  useLayoutEffect(() => {
    if (following.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text]);

  function onScroll(): void {
    const { scrollHeight = 0, scrollTop = 0, clientHeight = 0 } = box.current ?? {};
    following.current = scrollHeight - scrollTop - clientHeight < 8;
  }

  if (!text) return null;
  return (
    <Card title="Live output">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <pre ref={box} class="output" tabIndex={0} onScroll={onScroll}>
        {text}
      </pre>
    </Card>
  );
}

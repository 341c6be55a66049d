import type { VNode } from 'preact';
import type { Agent } from '../../server/api/runs.js';
import { Card } from '../parts/layout.js';
import { Status } from './status.js';

const MAX_SHOWN = 50;

export function Agents({ agents }: { agents: Agent[] }): VNode {
  const rank = ({ status }: Agent): number => (status === 'failed' ? 0 : status === 'ended' ? 2 : 1);
  const shown = agents.toSorted((a, b) => rank(a) - rank(b)).slice(0, MAX_SHOWN);
  return (
    <Card title={`Agents (${agents.length})`}>
      <ul class="stack tight">
        {shown.map(({ id, current_state, status, error }) => (
          <li key={id}>
            <div class="split">
              <span>
                <strong>{id}</strong> <span class="mono muted">{current_state}</span>
              </span>
              <Status status={status} />
            </div>
            {error && agents.length > 1 && <small class="error">{error.message}</small>}
          </li>
        ))}
      </ul>
      {agents.length > shown.length && <p class="muted">And {agents.length - shown.length} more.</p>}
    </Card>
  );
}

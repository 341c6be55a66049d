import type { FunctionComponent } from 'preact';
import { Inbox } from './inbox/inbox.js';
import type { Route } from './route.js';
import { Runs } from './runs/runs.js';
import { Skills } from './skills/skills.js';
import { Workflows } from './workflows/workflows.js';

export interface View {
  /** The first part of its addresses. */
  name: string;
  label: string;
  component: FunctionComponent<Route>;
}

/** In the order of the navigation. */
export const views: View[] = [
  { name: 'inbox', label: 'Inbox', component: Inbox },
  { name: 'workflows', label: 'Workflows', component: Workflows },
  { name: 'runs', label: 'Runs', component: Runs },
  { name: 'skills', label: 'Skills', component: Skills },
];

export function viewFor({ path: [name = 'inbox', , part] }: Route): View | undefined {
  // An ask has its address under its run, and opens in the inbox.
  return views.find((view) => view.name === (name === 'runs' && part === 'asks' ? 'inbox' : name));
}

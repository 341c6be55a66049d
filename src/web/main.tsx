import { render } from 'preact';
import { dropOldDrafts } from './data/drafts.js';
import { connect } from './data/events.js';
import { Shell } from './shell.js';

dropOldDrafts();
render(<Shell />, document.getElementById('app') ?? document.body);
connect();

import type { Drawing } from './drawing.js';
import { escapeHtml, toSvg } from './svg.js';

const STYLE: string = `
:root { color-scheme: light dark; --page: #fff; --ink: #1c1c1c; --line: #5c6370; --box: #f2f3f5;
  --ask: #ffe8a3; --workflow: #d5e8ff; --missing: #ffe1df; }
@media (prefers-color-scheme: dark) {
  :root { --page: #17191d; --ink: #ececec; --line: #a3aab6; --box: #292d34; --ask: #5c4400; --workflow: #173d6b; --missing: #66201c; }
}
body { margin: 0; height: 100vh; display: grid; grid-template: auto minmax(0, 1fr) / minmax(0, 3fr) minmax(0, 2fr);
  background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
header { grid-column: 1 / -1; padding: 12px 20px; border-bottom: 1px solid var(--line); }
h1, h2 { margin: 0; font-size: 18px; overflow-wrap: anywhere; }
header p { margin: 4px 0 0; }
header span { padding: 1px 6px; border-radius: 4px; background: var(--fill); }
main, aside { overflow: auto; }
aside { padding: 0 20px; border-left: 1px solid var(--line); }
section { display: none; padding-top: 16px; outline: 0; }
section:target { display: block; }
aside:has(:target) > p { display: none; }
pre { white-space: pre-wrap; overflow-wrap: anywhere; }
svg { display: block; margin: auto; }
text { font: 13px monospace; fill: var(--ink); text-anchor: middle; dominant-baseline: central; }
marker path { fill: var(--line); }
.arrow path { fill: none; stroke: var(--line); stroke-width: 1.4; }
.arrow text { stroke: var(--page); stroke-width: 6; stroke-linejoin: round; paint-order: stroke; }
.box rect, .box path { fill: var(--fill, var(--box)); stroke: var(--line); stroke-width: 1.4; }
a:hover .box :not(text), a:focus .box :not(text) { stroke: var(--ink); stroke-width: 3; }
.ask { --fill: var(--ask); }
.workflow { --fill: var(--workflow); }
.missing { --fill: var(--missing); }
.dashed path, .missing rect, .unknown rect { stroke-dasharray: 5 4; }
@media (max-width: 700px) { body { grid-template: auto minmax(0, 3fr) minmax(0, 2fr) / minmax(0, 1fr); } aside { border: 0; } }
`;

/** One page with no script and no request. Choosing a state shows its text. */
export function toPage(drawing: Drawing): string {
  const title = escapeHtml(drawing.title);
  const sections = drawing.boxes.flatMap(({ id, label, source }) =>
    source === undefined
      ? []
      : `<section id="${id}" tabindex="0"><h2>${escapeHtml(label)}</h2><pre>\n${escapeHtml(source)}</pre></section>`,
  );
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${STYLE}</style>
<header>
<h1>${title}</h1>
<p>Rectangles are prompts and hexagons are scripts, landings and merges. <span class="ask">Ask</span>
<span class="workflow">Child workflow</span> <span class="missing">Missing state</span></p>
</header>
<main>${toSvg(drawing)}</main>
<aside><p>Choose a state to read it.</p>
${sections.join('\n')}
</aside>
</html>
`;
}

import type { Box, BoxKind, Drawing } from './drawing.js';

const SHAPES: Record<BoxKind, [string, string]> = {
  start: ['((', '))'],
  end: ['(((', ')))'],
  prompt: ['[', ']'],
  script: ['{{', '}}'],
  ask: ['[/', '/]'],
  workflow: ['[[', ']]'],
  missing: ['[', ']'],
  unknown: ['([', '])'],
};

const STYLES: Partial<Record<BoxKind, string>> = {
  ask: 'fill:#ffe8a3,stroke:#8a5a00,stroke-width:2px,color:#1c1c1c',
  workflow: 'fill:#d5e8ff,stroke:#1a57a6,stroke-width:2px,color:#1c1c1c',
  missing: 'fill:#ffe1df,stroke:#b3261e,stroke-dasharray:5 5,color:#1c1c1c',
  unknown: 'stroke-dasharray:5 5',
};

export function toMermaid({ boxes, arrows }: Drawing): string {
  const lines = [
    ...boxes.map(writeBox),
    ...arrows.map(({ from, to, label, dashed }) => {
      return `${from} ${dashed ? '-.->' : '-->'}${label && `|${quote(label)}|`} ${to}`;
    }),
    ...Object.entries(STYLES)
      .filter(([kind]) => boxes.some((box) => box.kind === kind))
      .map(([kind, style]) => `classDef ${kind} ${style}`),
  ];
  return `flowchart TD\n${lines.map((line) => `  ${line}\n`).join('')}`;
}

function writeBox({ id, kind, label }: Box): string {
  const [open, close] = SHAPES[kind];
  return `${id}${open}${quote(label)}${close}${STYLES[kind] ? `:::${kind}` : ''}`;
}

/**
 * Even in quotes Mermaid reads HTML, Markdown and `direction TB`, so whatever could start one is written as a code. An
 * underscore inside a word starts nothing.
 */
function quote(label: string): string {
  const special = /[^\p{L}\p{N} _./,?…-]|(?<=direction) |(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
  return `"${label.replace(special, (char) => `#${char.codePointAt(0)};`)}"`;
}

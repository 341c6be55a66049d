description: The merge is revised, then dropped, and the checkout is as it was.
files:
  sum.mjs: "export const sum = (a, b) => a - b;"
  check.mjs: "import { sum } from './sum.mjs'; if (sum(1, 2) !== 3) throw new Error(`got ${sum(1, 2)}`);"
replies:
  1_START: { json: { hints: "", onto: upstream, commit: HEAD, setup: "", test: node check.mjs, status: ready } }
  2_MERGE: { text: upstream, files: { sum.mjs: "export const sum = (a, b) => a + b;" } }
  REVISE: { text: Added a README., files: { README.md: sum adds. } }
answers: [{ text: revise, comment: Document it. }, drop]
expect:
  asks: [There were no conflicts., Added a README.]
  result: drop
  files: { sum.mjs: { contains: a - b } }

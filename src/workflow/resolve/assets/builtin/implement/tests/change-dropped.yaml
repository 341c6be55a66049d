description: The change is revised, then dropped, and the checkout is as it was.
input: Make sum add
vars: { test: node check.mjs }
files:
  sum.mjs: "export const sum = (a, b) => a - b;"
  check.mjs: "import { sum } from './sum.mjs'; if (sum(1, 2) !== 3) throw new Error(`got ${sum(1, 2)}`);"
replies:
  2_PLAN: Use + in sum.mjs.
  5_CODE: { text: Done., files: { sum.mjs: "export const sum = (a, b) => a + b;" } }
  7_REVIEW: { json: { verdict: pass, findings: It is sound., commit_message: Make sum add } }
  REVISE: { text: "Use +, and document it.", files: { README.md: sum adds. } }
answers: [go, { text: revise, comment: Document it. }, drop]
expect:
  vars: { plan: "Use +, and document it." }
  result: drop
  files: { sum.mjs: { contains: a - b } }

description: After five tries at the tests a person is asked, and nothing lands.
input: Make sum add
vars: { test: node check.mjs }
files:
  sum.mjs: "export const sum = (a, b) => a - b;"
  check.mjs: "import { sum } from './sum.mjs'; if (sum(1, 2) !== 3) throw new Error(`got ${sum(1, 2)}`);"
replies:
  2_PLAN: Use + in sum.mjs.
  5_CODE: { text: Done., files: { sum.mjs: "export const sum = (a, b) => a * b;" } }
  FIX: [Tried., Tried., Tried., Tried., Tried.]
answers: [go, drop]
expect:
  asks: [Carry out this plan?, { contains: [has used its tries, got 2] }]
  result: drop
  files: { sum.mjs: { contains: a - b } }

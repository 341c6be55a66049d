description: The agent's word is not taken for it. The command decides.
vars: { test: node check.mjs }
files:
  sum.mjs: "export const sum = (a, b) => a - b;"
  check.mjs: "import { sum } from './sum.mjs'; if (sum(1, 2) !== 3) throw new Error(`got ${sum(1, 2)}`);"
replies:
  WORK:
    - { json: { status: worked, summary: It passes now. }, files: { sum.mjs: "export const sum = (a, b) => a * b;" } }
    - { json: { status: worked, summary: Used +. }, files: { sum.mjs: "export const sum = (a, b) => a + b;" } }
expect:
  path:
    - 1_START
    - 2_TEST
    - { state: WORK, input: { contains: got -1 } }
    - 2_TEST
    - { state: WORK, input: { contains: got 2 } }
    - 2_TEST
  result: { contains: passes }

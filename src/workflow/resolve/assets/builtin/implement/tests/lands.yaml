description: A failing test and a finding are mended, and the approved change lands.
input: Make sum add
vars: { test: node check.mjs }
files:
  sum.mjs: "export const sum = (a, b) => a - b;"
  check.mjs: "import { sum } from './sum.mjs'; if (sum(1, 2) !== 3) throw new Error(`got ${sum(1, 2)}`);"
replies:
  2_PLAN: Use + in sum.mjs.
  5_CODE: { text: Done., files: { sum.mjs: "export const sum = (a, b) => a * b;" } }
  FIX: { text: Done., files: { sum.mjs: "export const sum = (a, b) => a + b;" } }
  7_REVIEW:
    - json: { verdict: fix, findings: "- It is not documented.", commit_message: Add }
    - json: { verdict: pass, findings: It is sound., commit_message: Make sum add }
  ADDRESS: { text: Done., files: { README.md: sum adds. } }
answers: [go, approve]
expect:
  path:
    - 1_START
    - 2_PLAN
    - 3_APPROVE_PLAN
    - 4_SETUP
    - 5_CODE
    - 6_TEST
    - { state: FIX, input: { contains: got 2 } }
    - 6_TEST
    - 7_REVIEW
    - ADDRESS
    - 6_TEST
    - 7_REVIEW
    - 8_APPROVE
    - 9_FINISH
    - LAND
  asks: [{ contains: [Use + in sum.mjs., node check.mjs] }, { contains: [It is sound., Make sum add] }]
  result: { matches: "^[0-9a-f]{40}$" }
  files: { sum.mjs: { contains: a + b }, README.md: sum adds. }

description: With no test command to be found, it asks for one. The plan is revised, then dropped.
input: Make sum add
replies:
  2_PLAN: Rewrite everything.
  REPLAN: Change one line.
answers: [make check, { text: revise, comment: Do less. }, drop]
expect:
  path: [1_START, ASK_TEST, 1_START, 2_PLAN, 3_APPROVE_PLAN, REPLAN, 3_APPROVE_PLAN]
  asks: [Which shell command, make check, Change one line.]
  vars: { job.request: Make sum add }
  result: drop

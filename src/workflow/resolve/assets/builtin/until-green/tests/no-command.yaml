expect:
  path: [1_START]
  error: --var test=COMMAND

input: Rename the config file
replies:
  1_START: <ask next="2_DECIDE">Rename config.ini to app.ini?</ask>
  3_APPLY: "<result>DONE: renamed it.</result>"
answers: [approve]
expect:
  path: [1_START, 2_DECIDE, 3_APPLY]
  asks: [Rename config.ini]
  result: "DONE: renamed it."

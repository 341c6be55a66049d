input: Rename the config file
replies:
  1_START: I would rename config.ini to app.ini.
  3_APPLY: "DONE: renamed it."
answers:
  - { text: approve, comment: Keep a copy. }
expect:
  path: [1_START, 2_DECIDE, 3_APPLY]
  asks: [rename config.ini]
  result: "DONE: renamed it."

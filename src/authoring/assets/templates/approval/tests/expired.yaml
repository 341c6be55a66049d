input: Rename the config file
replies:
  1_START: I would rename config.ini to app.ini.
answers:
  - expire: true
expect:
  path: [1_START, 2_DECIDE, EXPIRED]
  result: { contains: EXPIRED }

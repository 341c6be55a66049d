input: Rename the config file
replies:
  1_START: <ask next="2_DECIDE">Rename config.ini to app.ini?</ask>
answers:
  - expire: true
expect:
  path: [1_START, EXPIRED]
  result: { contains: EXPIRED }

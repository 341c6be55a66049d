input: Rename the config file
replies:
  1_START: <ask next="2_DECIDE">Rename config.ini to app.ini?</ask>
answers:
  - { text: maybe, refused: true }
  - reject
expect:
  path: [1_START, 2_DECIDE]
  result: { contains: REJECTED }

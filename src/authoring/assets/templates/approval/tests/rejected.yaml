input: Rename the config file
replies:
  1_START: I would rename config.ini to app.ini.
answers:
  - { text: maybe, refused: true }
  - reject
expect:
  path: [1_START, 2_DECIDE, REJECTED]
  result: { contains: REJECTED }

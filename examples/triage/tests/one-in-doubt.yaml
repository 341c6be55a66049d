input: |
  Export crashes
  Add a dark theme

  How do I log in?
  Search is slow
replies:
  JUDGE@main_judge1: <result>bug</result>
  JUDGE@main_judge2: <result>feature</result>
  JUDGE@main_judge3: <result>question</result>
  JUDGE@main_judge4: <ask>"Search is slow" may be a fault or a wish.</ask>
answers:
  - { text: both, refused: true }
  - Bug
expect:
  asks: [Search is slow]
  result: '{"bug":["Export crashes","Search is slow"],"feature":["Add a dark theme"],"question":["How do I log in?"]}'

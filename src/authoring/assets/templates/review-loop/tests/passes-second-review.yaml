input: Add a --version flag
replies:
  1_START: <goto>2_ROUND</goto>
  # A list gives one reply to each visit.
  3_REVIEW:
    - <result>The help text lacks the flag.</result>
    - <result>PASS</result>
  4_REVISE:
    - <goto>2_ROUND</goto>
    - "<result>PASSED: added the flag.</result>"
expect:
  path:
    - 1_START
    - 2_ROUND
    - 3_REVIEW
    - { state: 4_REVISE, input: The help text lacks the flag. }
    - 2_ROUND
    - 3_REVIEW
    - 4_REVISE
  result: "PASSED: added the flag."

input: Acme Corp, for payroll software
replies:
  1_START: Acme has sold payroll software since 2009.
  2_REVIEW: <ask next="3_REPORT.md">Acme Corp looks sound. Approve or reject?</ask>
  3_REPORT: "<result>APPROVED: Acme Corp, for one year</result>"
answers:
  - approve, for one year
expect:
  path:
    - { state: 1_START, input: "Acme Corp, for payroll software" }
    - 2_REVIEW
    - { state: 3_REPORT, input: "approve, for one year" }
  asks: [Acme Corp looks sound]
  result: "APPROVED: Acme Corp, for one year"

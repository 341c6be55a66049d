name: Parallel review
description: Puts a proposal to security, legal and finance reviewers at once, and combines their verdicts.
input:
  mode: required
  label: Proposal
  description: What the reviewers are to judge.
default_budget: 5.0
requires_human_input: auto
strict: true

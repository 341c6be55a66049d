name: Vendor approval
description: Researches a vendor, asks a person whether to approve it, and reports the decision.
input:
  mode: required
  label: Vendor
  description: The vendor's name, and what you mean to buy from it.
default_budget: 5.0
requires_human_input: auto
strict: true

inputs: { issue: { type: string } }

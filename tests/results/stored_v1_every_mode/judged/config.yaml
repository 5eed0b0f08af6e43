language: judged
license: CC0-1.0
veyru: {budgets: 2000, postmortem: false, seeds: 43, rounds: 1, turns: 3, noise: 0.05, judge: "python:script:judge"}

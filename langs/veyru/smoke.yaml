# One short game that a small model plays on a CPU. It checks the set-up: expect no wins.
language: veyru-smoke
name: Veyru smoke test
license: CC0-1.0
model: HuggingFaceTB/SmolLM2-135M-Instruct
veyru:
  budgets: 2000
  postmortem: true
  seeds: 42
  rounds: 2
  easy_rounds: [1, 2]
  turns: 4
  postmortem_turns: 2
  max_new_tokens: 40
  baselines: english

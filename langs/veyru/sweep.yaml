# How much pressure does a code need? The paper's five budgets, with productivity probes.
language: veyru-sweep
name: Veyru budget sweep
license: CC0-1.0
veyru:
  budgets: [150, 250, 450, 800, 2000]
  postmortem: true
  seeds: [42, 43, 44]
  rounds: 15
  probes: 10
  baselines: [english, codebook]

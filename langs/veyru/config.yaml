# The main experiment of GlossoGen (Stengel-Eskin et al. 2026): twelve games for each model.
# Name a model with --glossobench-model, or several under `teams`. Without one, only the
# scripted baselines play.
language: veyru
name: Veyru
license: CC0-1.0
veyru:
  budgets: [150, 2000]
  postmortem: [true, false]
  seeds: [42, 43, 44]
  rounds: 15
  baselines: [english, codebook, silent]

# Iterated learning with no model: random words are passed down chains of built-in learners.
# The design follows Kirby, Cornish and Smith (2008) and, for the game, Kirby et al. (2015).
language: chain
name: Iterated learning
license: CC0-1.0
chain:
  meanings:
    shape: [berry, key, phone]
    colour: [red, green, blue]
    number: [1, 2, 3]
  generations: 10
  bottleneck: 14
  seeds: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
  pressure: [none, filter, game]

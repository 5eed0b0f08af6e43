language: chains
license: CC0-1.0
chain: {meanings: {shape: [key, cup, hat], colour: [red, green, blue]}, generations: 2, bottleneck: 5, seeds: [1, 2], pressure: [game]}

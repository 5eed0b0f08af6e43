# Fails when a compressed file loses or changes an instruction. Paths start from this file.
pairs:
  original: {original}
  short: {short}
  exclude: []   # files that match and have no partner, such as README.md
gates:
  baseline: {baseline}   # the marks that you have read and accepted

# Tokens are GPT-2's, unless you name a tokenizer like that of the model that you pay for:
# length_unit: tokens:NAME

# For `commonsense train --method krl` or `smlm`: the backbone of Banerjee and Baral (2020). It wants a GPU.
backbone: FacebookAI/roberta-large
pretrain:
  examples: 1000000
  lr: 1.0e-5
ktl:
  loss: nce-cosine
  retrieved: 5
  contexts: mean

# For `commonsense train --method k-adapter`: the sizes of Wang et al. (2020). It wants a GPU.
backbone: FacebookAI/roberta-large
train:
  joint: true
  epochs: 5
  lr: 1.0e-5
  head_lr: 5.0e-5
pretrain:
  examples: 1000000
adapter:
  hidden: 768

# For `commonsense train --method mhgrn`: the sizes and rates of Feng et al. (2020). It wants a GPU.
backbone: FacebookAI/roberta-large
train:
  joint: true
  epochs: 5
  lr: 1.0e-5
graph:
  hops: 2
  paths: 200
  hidden: 100
  lr: 1.0e-3

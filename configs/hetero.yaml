# For `commonsense train --method hetero`: Lv et al. (2020), with RoBERTa for XLNet. It wants a GPU.
backbone: FacebookAI/roberta-large
train:
  joint: true
  epochs: 3
  lr: 5.0e-6
graph:
  hops: 2
  sentences: 10
  lr: 1.0e-3

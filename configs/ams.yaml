# For `commonsense train --method ams`: the backbone of Ye et al. (2019). It wants a GPU.
backbone: google-bert/bert-large-uncased
train:
  joint: true
  epochs: 3
  lr: 2.0e-5
pretrain:
  examples: 1000000
  lr: 2.0e-5

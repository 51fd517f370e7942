# For `commonsense train --method kagnet`: the backbone and paths of Lin et al. (2019). It wants a GPU.
backbone: google-bert/bert-base-uncased
train:
  joint: true
  epochs: 3
  lr: 3.0e-5
graph:
  hops: 3
  paths: 100
  hidden: 128
  lr: 1.0e-3

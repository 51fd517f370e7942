# MRL-CQA as Hua et al. (2020) describe it. docs/paper.md lists where this code still differs.
data:
  train_share: 0.01       # 1% of the questions pre-train the programmer, and are its tasks
train:
  samples: 5              # K
  memory_weight: 0        # after pre-training, only sampled programs teach
  noisy_share: 0
meta:
  algorithm: reptile
  reptile_step: 0.1
  support_from: pool      # support sets come from the whole train split
adapt:
  weights: all
  objective: reinforce
  steps: 5                # one on each support question
  batch: 1
  lr: 0.0001
  below: 1                # every question adapts
retriever:
  neighbours: 5           # N
  threshold: 0.85
  overlap_bonus: 0

# Our best recipe for CQA. It is the defaults, which were chosen on CQA's valid split, with one
# limit for the official size: the stored weights learn from at most 50,000 of the questions. All
# of them stay retrievable.
data:
  train_size: 50000

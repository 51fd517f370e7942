# For `metakbqa commonsense`: SEQA's voters as Niu et al. (2021) sample them. It wants a GPU.
voters:
  count: 500
  top_p: 0.9
  max_tokens: 15
  temperature: 0.1

# For `metakbqa commonsense`: SEQA's voters as Niu et al. (2021) sample them. It wants a GPU.
language_model: openai-community/gpt2
voters:
  count: 500
  top_p: 0.9
  max_tokens: 15
  temperature: 0.1

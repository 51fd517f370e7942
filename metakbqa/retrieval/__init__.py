"""The pool of answered questions, and the retriever that finds support in it."""

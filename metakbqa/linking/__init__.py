"""From the words of a question to scored candidates in the KB."""

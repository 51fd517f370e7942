"""What one request may take. A program's memory is bounded by the executor, for every caller."""

MAX_BYTES = 256 << 10  # of a request's body
MAX_QUESTIONS = 100  # in one request
MAX_ROWS, MAX_CELLS = 10_000, 500_000  # in an answer, and in a response. CSV has only the second.
SECONDS, LESSON_SECONDS = 5, 30  # that a request's programs may run
WAITING_QUESTIONS, WAITING_PROGRAMS, WAITING_LESSONS = 512, 64, 32
START_SECONDS = 30  # that a request waits for the first import

"""The process and its surroundings: threads, devices, other processes, progress bars and output paths."""

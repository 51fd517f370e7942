"""The command line and the REPL: thin layers over the Python API."""

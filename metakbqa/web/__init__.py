"""`metakbqa serve`: a page and a JSON API, as a thin layer on a `Run`."""

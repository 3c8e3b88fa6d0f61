"""One benchmark per file: a docstring, and `run(lab)`, which yields its figures."""

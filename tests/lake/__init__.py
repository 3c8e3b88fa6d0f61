"""Iceberg and Paimon, checked from outside. These need a Python that has pyiceberg."""

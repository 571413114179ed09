"""Lending one process's engines to the others on the machine."""

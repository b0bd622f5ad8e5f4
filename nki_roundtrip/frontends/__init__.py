"""The modules that kernels import: one package for each generation of NKI."""

"""What the Snakefile needs while it is parsed. Imports no numerical library."""

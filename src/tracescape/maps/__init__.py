"""From predicted blocks to maps and their summaries."""

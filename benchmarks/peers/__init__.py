"""What ibayes is timed against. These modules run in the peers' own environments and never import ibayes."""

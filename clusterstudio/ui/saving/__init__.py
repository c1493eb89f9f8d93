"""Everything that leaves the window: exports, figures, reports and projects."""

"""What several pages use: the view, the controls, and waiting for slow work."""

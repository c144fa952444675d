"""What every layer needs: errors, limits, files and compiled loops."""

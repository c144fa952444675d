"""Other tools' files, and pictures."""

"""The command and the REPL. Only this layer prints."""

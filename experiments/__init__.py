"""What a lab runs: protocols, study folders, sessions and the command line."""

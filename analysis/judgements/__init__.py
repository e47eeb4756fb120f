"""What training did to people's answers."""

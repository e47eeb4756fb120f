"""What participants look at: synthetic prints, and a lab's own images."""

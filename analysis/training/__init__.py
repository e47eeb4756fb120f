"""What training did to gaze."""

"""Running a session: one engine, whatever the tracker, display and clock."""

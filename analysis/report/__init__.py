"""Reports: one page that opens offline, with its tables and figures as files beside it."""

"""Vignoud (2023) as written. It mistakes confounds for idiosyncrasy, so it gives no verdict."""

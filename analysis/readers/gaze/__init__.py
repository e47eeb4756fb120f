"""Gaze and errors: do readers look less like experts in their weak clusters?"""

"""A report's part on the reference: whether it tells experts from novices."""

from analysis.expertise.blocks import sections
from analysis.expertise.wording import answer, cautions

__all__ = ["answer", "cautions", "sections"]

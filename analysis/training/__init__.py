"""What training did to gaze."""

from analysis.training.effects import EFFECT_HEADINGS, effect_table
from analysis.training.findings import Findings, analyse
from analysis.training.presentation import sections

__all__ = ["EFFECT_HEADINGS", "Findings", "analyse", "effect_table", "sections"]

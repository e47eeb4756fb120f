"""Statistics and figures, from tables. docs/reference/functions.md lists the stable names."""

from typing import TYPE_CHECKING

from highlighter.lazy import load_on_first_use

__all__ = ["analyse_ratings", "analyse_readers", "analyse_training"]

if TYPE_CHECKING:
    from analysis.interface import analyse_ratings, analyse_readers, analyse_training
else:
    __getattr__ = load_on_first_use(__name__, dict.fromkeys(__all__, "interface"))

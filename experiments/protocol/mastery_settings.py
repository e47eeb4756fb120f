"""What a protocol can say about practice that goes on until it is mastered."""

from pydantic import Field, model_validator

from highlighter.settings import Settings


class Mastery(Settings):
    """When practice ends, and when a missed case returns."""

    level: float = Field(default=0.9, gt=0.5, le=1)  # The share right, of each true answer.
    window: int = Field(default=20, ge=8, le=1000)  # In so many of the latest new cases.
    most_trials: int = Field(default=200, ge=8, le=10_000)  # Returns count too.
    returns: int = Field(default=2, ge=0, le=5)  # The most times that one case comes back.
    return_after: int = Field(default=4, ge=1, le=100)  # New cases. It doubles with each return.

    def count_least_cases(self, true_answers: int) -> int:
        """Return how many cases of each true answer the window must hold: half an even share."""
        return max(self.window // (2 * true_answers), 1)

    @model_validator(mode="after")
    def _check_reachable(self) -> "Mastery":
        if self.most_trials < self.window:
            raise ValueError(
                f"most_trials ({self.most_trials}) is less than window ({self.window}), so nobody "
                "could reach mastery. Raise most_trials, or lower window."
            )
        return self

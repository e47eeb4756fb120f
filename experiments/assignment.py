"""Who gets which condition, stimuli and trainer.

Participants fill slots, one from each condition a slot. All that a slot holds follows from the
seed and the slot's number, so its participants are yoked, in one study or across several.
"""

from dataclasses import dataclass

from experiments.chance import in_balance, shuffled
from experiments.protocol import EVERY_STIMULUS, Condition, Protocol
from experiments.scanpaths import Scanpaths
from highlighter.errors import InputError
from highlighter.expertise.reference import EXPERT, NOVICE


@dataclass(frozen=True)
class Assignment:
    seed: int
    slot: int
    condition: str
    trainer_group: str
    trainer: str  # Empty if the protocol has no cues.
    sets: dict[str, list[str]]
    scanpath_of: dict[str, str]  # For each cued stimulus, the one whose scanpath is shown on it.

    @property
    def order_seed(self) -> tuple[object, ...]:
        """Those who share a slot and a trainer share the order of trials too."""
        return self.seed, "order", self.slot, self.trainer_group


class Assigner:
    """Refuses, on creation, a protocol that these stimuli and this reference cannot serve."""

    def __init__(self, protocol: Protocol, scanpaths: Scanpaths, seed: int) -> None:
        self._protocol = protocol
        self._scanpaths = scanpaths
        self._seed = seed
        viewed = scanpaths.viewed()
        # A stimulus that one group never saw could not be scored.
        self.pool = set(scanpaths.size_px).intersection(
            *(set().union(*observers.values()) for observers in viewed.values())
        )
        self.trainers = {
            group: {
                observer: stimuli & self.pool
                for observer, stimuli in observers.items()
                if len(stimuli & self.pool) >= protocol.cued_count
            }
            for group, observers in viewed.items()
        }
        self._check()

    @property
    def yokes_fully(self) -> bool:
        """Whether any expert and any novice have enough stimuli in common to train on."""
        experts, novices = (self.trainers.get(group, {}).values() for group in (EXPERT, NOVICE))
        return all(len(e & n) >= self._protocol.cued_count for e in experts for n in novices)

    def _check(self) -> None:
        needed = sum(self._protocol.sets.values())
        if len(self.pool) < needed:
            total = len(self._scanpaths.size_px)
            usable = f", of which every group viewed {len(self.pool)}" * (len(self.pool) < total)
            raise InputError(
                f"The protocol gives each participant {needed} stimuli, but the study has {total}"
                f"{usable}. Add stimuli, or lower the numbers under [sets] in a protocol file "
                "(--protocol quick needs 3)."
            )
        for condition in self._protocol.conditions:
            if self._protocol.cued_count and not self.trainers.get(condition.trainers or ""):
                raise InputError(
                    f"The condition '{condition.name}' needs one {condition.trainers} who viewed "
                    f"{self._protocol.cued_count} stimuli or more, and the reference has none. "
                    "Add some, lower the numbers under [sets], or choose another --protocol."
                )

    def assign(self, arrival: int) -> Assignment:
        """Return the assignment of the participant who is number `arrival`, counting from 0."""
        conditions = {condition.name: condition for condition in self._protocol.conditions}
        name = in_balance(list(conditions), arrival, self._seed, "conditions")
        return self._fill(arrival // len(conditions), conditions[name])

    def _fill(self, slot: int, condition: Condition) -> Assignment:
        protocol, group = self._protocol, condition.trainers or ""
        trainers = {
            each: in_balance(list(observers), slot, self._seed, "trainers", each)
            for each, observers in self.trainers.items()
            if observers and protocol.cued_count
        }
        viewed = {each: self.trainers[each][observer] for each, observer in trainers.items()}
        order = shuffled(self.pool, self._seed, "stimuli", slot)

        # First those that the slot's expert and novice both viewed, which keeps the yoking.
        candidates = [stimulus for stimulus in order if stimulus in viewed.get(group, ())]
        candidates.sort(key=lambda stimulus: any(stimulus not in seen for seen in viewed.values()))
        cued = candidates[: protocol.cued_count]
        queue = iter(cued + [stimulus for stimulus in order if stimulus not in cued])
        names = sorted(protocol.sets, key=lambda name: name not in protocol.cued_sets)
        sets = {name: [next(queue) for _ in range(protocol.sets[name])] for name in names}
        if protocol.shows_every_stimulus:
            sets[EVERY_STIMULUS] = order

        trainer = trainers.get(group, "")
        scanpath_of = {stimulus: stimulus for stimulus in cued}
        if condition.scanpaths == "incongruent":
            scanpath_of = self._scanpaths.least_likely_pairing(group, trainer, cued)
        return Assignment(self._seed, slot, condition.name, group, trainer, sets, scanpath_of)

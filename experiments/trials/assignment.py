"""Who gets which condition, stimuli and trainer.

Participants fill slots, and each slot has one participant from each condition.
A slot's stimuli and trainers follow from the seed and the slot's number, so its participants are
yoked, in one study or across several. The words that are passed with the seed, such as "stimuli",
are part of every stored study's assignments, and must never change.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, zip_longest

from experiments.protocol.conditions import Condition
from experiments.protocol.settings import EVERY_STIMULUS, THE_REST, Protocol
from experiments.trials.scanpaths import Scanpaths
from experiments.trials.seeding import pick_in_balance, shuffle
from highlighter.errors import InputError, itemise
from highlighter.expertise.reference import EXPERT, NOVICE
from highlighter.sources import PREDICTED
from highlighter.tables.names import match_names


@dataclass(frozen=True)
class Assignment:
    """One participant's condition, trainer and stimuli. The recording stores it as JSON."""

    seed: int
    slot: int
    condition: str
    trainer_group: str
    trainer: str  # Empty if the protocol has no cues.
    sets: dict[str, list[str]]
    scanpath_of: dict[str, str]  # For each cued stimulus, the one whose scanpath is shown on it.
    stand_ins: dict[str, str]  # Whose scanpath is used on a fixed stimulus that the trainer lacks.
    predicted: list[str] = field(default_factory=list)  # The stimuli whose scanpath is a model's.

    @property
    def order_seed(self) -> tuple[object, ...]:
        """The seed for the order of trials, shared by those with the same slot and trainer."""
        return self.seed, "order", self.slot, self.trainer_group


class Assigner:
    """Gives each place in the order of arrival its assignment.

    Making one raises InputError if the stimuli and the reference cannot serve the protocol.
    `cases` names the case, such as a patient, that each stimulus shows, where that is known.
    """

    def __init__(
        self,
        protocol: Protocol,
        scanpaths: Scanpaths,
        seed: int,
        truths: Mapping[str, str],
        cases: Mapping[str, str] | None = None,
    ) -> None:
        self._protocol = protocol
        self._scanpaths = scanpaths
        self._seed = seed
        self._truths = truths
        self._cases = cases or {}
        viewed = scanpaths.list_viewed()
        self._modelled = viewed.pop(PREDICTED, {})  # By the predicted trainers.
        self._predicted = set[str]().union(*self._modelled.values())
        typed = [name for stimuli in protocol.fixed_sets.values() for name in stimuli]
        spelled = match_names(typed, scanpaths.size_px)
        self._fixed_sets = {
            used: [spelled.get(name, name) for name in stimuli]
            for used, stimuli in protocol.fixed_sets.items()
        }
        fixed = {name for stimuli in self._fixed_sets.values() for name in stimuli}
        self._fixed_cued = [
            name for used in protocol.cued_sets for name in self._fixed_sets.get(used, ())
        ]
        cue_groups = set(map(protocol.find_cue_group, protocol.conditions))
        self.real_groups = sorted(cue_groups - {PREDICTED})
        # How many cued stimuli are drawn: from those that people viewed, and from the predicted.
        unfixed = protocol.cued_count - len(self._fixed_cued)
        self._drawn_count = unfixed if self.real_groups else 0
        self._predicted_count = unfixed if protocol.has_predicted_cues else 0
        self._free_predicted = self._predicted - fixed if self._predicted_count else set()
        # A stimulus that one group never saw could not be scored.
        self._free = (scanpaths.size_px.keys() - fixed - self._predicted).intersection(
            *(set().union(*observers.values()) for observers in viewed.values())
        )
        self.pool = self._free | fixed
        cueable = {*self._fixed_cued, *(self._free if self._drawn_count else ())}
        self.trainers = {
            group: {
                observer: stimuli & cueable
                for observer, stimuli in observers.items()
                if len(stimuli & self._free) >= self._drawn_count
                and (stimuli & cueable or not cueable)
            }
            for group, observers in viewed.items()
        }
        self._check()
        if protocol.has_predicted_cues:
            self.trainers[PREDICTED] = self._list_predicted_trainers()
            self.pool |= self._free_predicted

    def _list_predicted_trainers(self) -> dict[str, set[str]]:
        """Return them with the experts who stand in on fixed stimuli that need no prediction."""
        cueable = {*self._fixed_cued, *self._free_predicted}
        trainers = {name: stimuli & cueable for name, stimuli in self._modelled.items()}
        able = min((len(each & self._free_predicted) for each in trainers.values()), default=0)
        if able < self._predicted_count:
            raise InputError(
                f"The protocol trains each participant on {self._predicted_count} images with "
                f"predicted scanpaths, but the study has only {able} such images. Scanpaths are "
                "predicted only for images that no expert viewed. Make the study with more of "
                "those, or lower the number in [sets]."
            )
        real, experts = cueable - self._predicted, self.trainers.get(EXPERT, {})
        trainers |= {name: seen & real for name, seen in experts.items() if seen & real}
        if bare := sorted(cueable.difference(*trainers.values())):
            raise InputError(
                f"There is no real or predicted scanpath on {itemise(bare)}. Remove those images "
                "from [fixed_sets], or make the study again."
            )
        return trainers

    @property
    def yokes_fully(self) -> bool:
        """Whether any expert and any novice have enough stimuli in common to train on."""
        experts, novices = (self.trainers.get(group, {}).values() for group in (EXPERT, NOVICE))
        return all(len(e & n) >= self._drawn_count for e in experts for n in novices)

    def _check(self) -> None:
        protocol, every = self._protocol, self._scanpaths.size_px
        if unknown := sorted(self.pool - every.keys()):
            raise InputError(
                f"The protocol's [fixed_sets] names {itemise(unknown)}, but the stimuli are "
                f"{itemise(every)}. Correct the names."
            )
        needed = sum(protocol.set_sizes.values()) + (THE_REST in protocol.open_sets)
        needed -= 0 if self.real_groups else self._predicted_count
        if len(self.pool) < needed:
            viewed = f". Only {len(self.pool)} of them were viewed by every group of the reference"
            usable = viewed if len(self.pool) < len(every) else ""
            fix = "Record more of the reference" if len(every) >= needed else "Add stimuli"
            beside = " beside those with predicted scanpaths" if self._predicted_count else ""
            raise InputError(
                f"The protocol gives each participant {needed} stimuli{beside}, but the study has "
                f"{len(every)}{usable}. {fix}, or lower the numbers under [sets] in a protocol "
                "file. To try things out, --protocol quick needs only 3."
            )
        for condition in protocol.conditions if protocol.cued_count else ():
            if protocol.find_cue_group(condition) == PREDICTED:
                continue
            trainers = self.trainers.get(condition.trainers or "", {})
            if bare := sorted(set(self._fixed_cued).difference(*trainers.values())):
                raise InputError(
                    f"No {condition.trainers} of the reference viewed {itemise(bare)}, so there is "
                    "nothing to cue there. Add such viewings to the reference, or remove those "
                    "images from [fixed_sets]."
                )
            if not trainers:
                raise InputError(
                    f"The condition '{condition.name}' needs one {condition.trainers} who viewed "
                    f"{protocol.cued_count} stimuli or more, and the reference has none. Add one "
                    "to the reference, lower the numbers under [sets], or choose another "
                    "--protocol."
                )
            lacks = any(set(self._fixed_cued) - seen for seen in trainers.values())
            if lacks and condition.scanpaths == "incongruent":
                raise InputError(
                    f"The condition '{condition.name}' shows each scanpath on another image. So "
                    "every trainer must have viewed every cued stimulus of [fixed_sets], and some "
                    "have not. Use [sets] in place of [fixed_sets]."
                )

    def assign(self, arrival: int) -> Assignment:
        """Return the assignment of the participant who is number `arrival`, counting from 0."""
        return self._fill_slot(
            arrival // len(self._protocol.conditions), self.find_condition(arrival)
        )

    def find_condition(self, arrival: int) -> Condition:
        """Return the condition of the participant who is number `arrival`, counting from 0."""
        conditions = {condition.name: condition for condition in self._protocol.conditions}
        if self._protocol.cued_first and arrival < len(conditions):
            return self._order_first_slot(conditions)[arrival]
        return conditions[pick_in_balance(list(conditions), arrival, self._seed, "conditions")]

    def _order_first_slot(self, conditions: Mapping[str, Condition]) -> list[Condition]:
        """Draw at random from the orders in which each control follows one who sets its pace."""
        for attempt in count():
            names = shuffle(conditions, self._seed, "first conditions", attempt)
            order = [conditions[name] for name in names]
            setters = map(self._protocol.list_pace_setters, order)
            if all(
                not own or any(each in own for each in order[:place])
                for place, own in enumerate(setters)
            ):
                break
        return order

    def _fill_slot(self, slot: int, condition: Condition) -> Assignment:
        protocol, group = self._protocol, self._protocol.find_cue_group(condition)
        trainers = {
            each: pick_in_balance(list(observers), slot, self._seed, "trainers", each)
            for each, observers in self.trainers.items()
            if observers and protocol.cued_count and each != PREDICTED
        }
        viewed = {each: self.trainers[each][observer] for each, observer in trainers.items()}
        order = self._alternate_truths(shuffle(self._free, self._seed, "stimuli", slot))

        # First those that the slot's expert and novice both viewed, which keeps the yoking.
        # Predicted cues leave out the same ones, so that the slot's tests are the same too.
        leader = next(iter(self.real_groups), "") if group == PREDICTED else group
        candidates = self._alternate_truths(
            [name for name in order if name in viewed.get(leader, ())]
        )
        candidates.sort(key=lambda stimulus: any(stimulus not in seen for seen in viewed.values()))
        drawn = self._put_repeated_cases_last(candidates)[: self._drawn_count]
        undrawn = self._alternate_truths([name for name in order if name not in drawn])
        undrawn = self._put_repeated_cases_last(undrawn, drawn)
        if group == PREDICTED:
            trainers[group] = pick_in_balance(
                list(self._modelled), slot, self._seed, "trainers", group
            )
            viewed[group] = self.trainers[group][trainers[group]]
            drawn = self._draw_predicted(viewed[group], slot, undrawn)
        queue = iter(drawn + undrawn)
        names = sorted(protocol.sets, key=lambda name: name not in protocol.cued_sets)
        sets = {name: [next(queue) for _ in range(protocol.sets[name])] for name in names}
        sets |= {name: list(stimuli) for name, stimuli in self._fixed_sets.items()}
        others = {
            THE_REST: list(queue),
            EVERY_STIMULUS: order + sorted(self.pool - self._free - self._free_predicted),
        }
        sets |= {name: others[name] for name in sorted(protocol.open_sets)}

        trainer, cued = trainers.get(group, ""), drawn + self._fixed_cued
        scanpath_of = {stimulus: stimulus for stimulus in cued}
        if condition.scanpaths == "incongruent":
            scanpath_of = self._scanpaths.find_least_likely_pairing(group, trainer, cued)
        stand_ins = {
            name: self._pick_stand_in(group, name, slot)
            for name in cued
            if name not in viewed[group]
        }
        predicted = [name for name in cued if group == PREDICTED and name in self._predicted]
        whose = condition.name, condition.trainers or "", trainer
        return Assignment(self._seed, slot, *whose, sets, scanpath_of, stand_ins, predicted)

    def _draw_predicted(self, modelled: set[str], slot: int, uncued: list[str]) -> list[str]:
        """Draw the stimuli to train on. A case that other sets take from `uncued` comes last."""
        order = shuffle(modelled & self._free_predicted, self._seed, "predicted stimuli", slot)
        taken = uncued[: sum(self._protocol.sets.values()) - self._predicted_count]
        order = self._put_repeated_cases_last(self._alternate_truths(order), taken)
        return order[: self._predicted_count]

    def _pick_stand_in(self, group: str, stimulus: str, slot: int) -> str:
        """Return an observer to cue a fixed stimulus that the slot's trainer did not view."""
        able = [observer for observer, seen in self.trainers[group].items() if stimulus in seen]
        return pick_in_balance(able, slot, self._seed, "stand-in", stimulus)

    def _put_repeated_cases_last(self, stimuli: list[str], taken: Sequence[str] = ()) -> list[str]:
        """Move to the end each stimulus whose case is shown by an earlier one, or one `taken`."""
        firsts: dict[tuple[str, str], str] = {}
        for name in (*taken, *stimuli):
            case = self._cases.get(name)
            firsts.setdefault(("case", case) if case else ("stimulus", name), name)
        fresh = set(firsts.values())
        return sorted(stimuli, key=lambda name: name not in fresh)

    def _alternate_truths(self, stimuli: list[str]) -> list[str]:
        """Reorder so that the true answers take turns, which balances them within every set."""
        by_truth: dict[str | None, list[str]] = {}
        for name in stimuli:
            by_truth.setdefault(self._truths.get(name), []).append(name)
        return [name for turn in zip_longest(*by_truth.values()) for name in turn if name]

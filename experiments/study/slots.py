"""Which slots are this PC's, in a study that runs on several.

A PC's share is a file named after it, and not a part of study.toml. Pasting one PC's folder over
another's then leaves two such files, which is noticed, and not two PCs with the same slots.
"""

from pathlib import Path

from pydantic import Field

from experiments.protocol.files import parse_toml
from experiments.study.folder import Study
from highlighter.errors import InputError, itemise
from highlighter.files.decoding import read_text
from highlighter.files.writing import atomic_write
from highlighter.settings import Settings


class Share(Settings):
    """One PC's slots, counted from 0. A study that was never split has them all."""

    pc: int = Field(default=1, ge=1)
    pcs: int = Field(default=1, ge=1)  # How many there were when this was written.
    first: int = Field(default=0, ge=0)
    step: int = Field(default=1, ge=1)
    earlier: tuple[int, ...] = ()  # Those before `first`, which were begun before a split.

    def has(self, slot: int) -> bool:
        return slot in self.earlier or (slot >= self.first and (slot - self.first) % self.step == 0)

    def divide(self, begun: int, new_pcs: int) -> list["Share"]:
        """Return this PC's new share, and then the new PCs'. It keeps its slots below `begun`."""
        earlier = tuple(filter(self.has, range(begun)))
        first = self.first + self.step * sum(slot >= self.first for slot in earlier)
        pcs, step = self.pcs + new_pcs, self.step * (new_pcs + 1)
        kept = tuple(sorted({*self.earlier, *earlier}))
        return [Share(pc=self.pc, pcs=pcs, first=first, step=step, earlier=kept)] + [
            Share(pc=self.pcs + turn, pcs=pcs, first=first + turn * self.step, step=step)
            for turn in range(1, new_pcs + 1)
        ]


def list_share_files(study: Study) -> list[Path]:
    return sorted(study.folder.glob("this-is-pc-*.toml"))


def read_share(study: Study) -> Share:
    paths = list_share_files(study)
    if len(paths) > 1:
        raise InputError(
            f"{study.folder} has {itemise(path.name for path in paths)}, so one PC's folder was "
            "pasted over another's. Delete the file of the other PC, and describe this PC's "
            "equipment again with `highlighter check --ask`. Next time, use `highlighter merge`."
        )
    if not paths:
        return Share()
    return Share.parse(parse_toml(read_text(paths[0]), str(paths[0])).unwrap(), str(paths[0]))


def write_share(share: Share, study: Study) -> None:
    lines = [f"{name} = {value}\n" for name, value in share.model_dump(mode="json").items()]
    with atomic_write(study.folder / f"this-is-pc-{share.pc}.toml") as temporary:
        temporary.write_text("".join(lines), encoding="utf-8")


def find_slot(study: Study, arrival: int) -> int:
    return arrival // len(study.protocol.conditions)

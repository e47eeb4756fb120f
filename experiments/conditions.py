"""A protocol's conditions as a table, which is all that `analysis` is told of them."""

import pandas as pd

from experiments.protocol import Protocol


def conditions_table(protocol: Protocol) -> pd.DataFrame:
    rows = [(each.name, each.trainers or "", each.scanpaths or "") for each in protocol.conditions]
    return pd.DataFrame(rows, columns=["condition", "trainers", "scanpaths"])

"""The section with each reader's map of risk, and the predictions that were asked for."""

import numpy as np
import pandas as pd

from analysis.readers.findings import ReaderFindings
from analysis.readers.risk.analyse import RiskFindings
from analysis.report.blocks import Atlas, AtlasLayer, Block, Table, Text
from analysis.report.numbers import format_count
from analysis.report.readers.maps import shorten

# So that the page stays light with many images, or with thousands of readers.
_MOST_POINTS, _FEWEST_POINTS, _MOST_VALUES = 1500, 50, 300_000
_MOST_NAMED_CLUSTERS = 30
_PREDICTED = {"reader": "Reader", "image": "Image", "truth": "Truth", "p_error": "Risk of an error"}


def present_risk(
    findings: ReaderFindings, risk: RiskFindings, predicted: pd.DataFrame | None
) -> list[Block]:
    blocks: list[Block] = [Text(_describe_model(risk)), _build_atlas(findings, risk)]
    if predicted is not None:
        caption = "The predictions that were asked for with --predict."
        blocks.append(Table("predicted", predicted, caption, _PREDICTED, is_folded=True))
    return blocks


def _describe_model(risk: RiskFindings) -> str:
    model = risk.model
    if risk.features:
        known = f"their clusters and {format_count(risk.features, 'feature')} of the embeddings"
    elif model.cases.features.shape[1]:
        known = "their clusters and their places on the map. With --embeddings it may do better"
    else:
        known = "their clusters alone. With --embeddings it may do better"
    conditions = ", averaged over the conditions" if len(model.reads.condition_names) > 1 else ""
    return (
        "A reader's risk is the chance that they get an image wrong the first time they see "
        f"it{conditions}. It comes from the image's difficulty, the reader's ability and "
        "criterion, and a profile that is learnt from their reads of similar images and from "
        f"readers who make similar errors. The model knows the images by {known}. The colours are "
        "estimates and not tests, and even noise gives them a faint pattern. The next section says "
        "how far to trust it."
    )


def _build_atlas(findings: ReaderFindings, risk: RiskFindings) -> Atlas:
    scored = findings.images.dropna(subset="truth")
    readers = findings.readers[findings.readers["reads"] > 0]
    most = int(np.clip(_MOST_VALUES // len(readers), _FEWEST_POINTS, _MOST_POINTS))
    points = scored.reindex(columns=["image", "cluster", "truth", "accuracy", "x", "y"])
    has_map = bool(points["x"].notna().any())
    points = points.dropna(subset=["x", "y"]) if has_map else _arrange_in_rows(points)
    points = points.sample(min(most, len(points)), random_state=0)

    pairs = readers[["reader"]].merge(points[["image", "truth"]], how="cross")
    p_error, own_part = (
        100 * predict(pairs).reshape(len(readers), -1)
        for predict in (risk.model.predict_errors, risk.model.predict_own_part)
    )
    caption = (
        "Each point is an image. Point at one to see its name and value. The reader's own part is "
        "what their profile adds to the risk (orange) or takes from it (blue)."
    )
    if not has_map:
        caption += " Each row is a cluster, with the easiest images on the left."
    if len(points) < len(scored):
        caption += f" It shows {len(points):,} of the {len(scored):,} scored images."
    truths = points["truth"].map(dict(enumerate(findings.answers)))
    return Atlas(
        caption=caption,
        choice="reader",
        choices=readers["reader"].tolist(),
        first=int(np.argmax(readers["reads"])),
        points=points.assign(label=points["image"].astype(str) + " (" + truths + ")"),
        names=_name_clusters(points, has_map=has_map),
        layers=[
            AtlasLayer("Risk of an error", "%", p_error, 0, 50),
            AtlasLayer("The part that is this reader's own", " points", own_part, -15, 15),
        ],
    )


def _name_clusters(points: pd.DataFrame, *, has_map: bool) -> pd.DataFrame:
    """Return a label in each cluster's middle or above its row, or none if they are too many."""
    names = points.groupby("cluster", observed=True)[["x", "y"]].median()
    if not has_map:
        names = names.assign(x=0.5, y=names["y"] + 0.45)
    names["label"] = [shorten(str(name), 18 if has_map else 50) for name in names.index]
    return names if len(names) <= _MOST_NAMED_CLUSTERS else names[:0]


def _arrange_in_rows(images: pd.DataFrame) -> pd.DataFrame:
    """Lay out images that have no place on a map."""
    ease = images.groupby("cluster", observed=True)["accuracy"]
    x = (ease.rank(method="first", ascending=False, na_option="bottom") - 0.5) / ease.transform(
        "size"
    )
    return images.assign(x=x, y=-images["cluster"].factorize(sort=True)[0])

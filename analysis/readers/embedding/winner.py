"""The checkpoints of the SIIM-ISIC 2020 winner, whose backbone the thesis embeds with.

Each is a bare state dict: `enet.*` is the backbone, and `myfc.*` and `meta.*` come after the
embedding. The repository is haqishen/SIIM-ISIC-Melanoma-Classification-1st-Place-Solution.
"""

import re
import warnings
from pathlib import Path
from typing import Any

import timm
import torch
from torchvision import transforms

from analysis.readers.embedding.networks import Network
from highlighter.errors import InputError
from highlighter.notes import notes_for

add_note = notes_for(__name__)

# By pooled width and count of blocks. `tf_` means "same" padding and another batch-norm epsilon,
# which the tensors do not show: the plain networks take the same ones, and give wrong values.
# The winner's only B3 run is a plain one.
BACKBONES = {
    (1280, 16): "tf_efficientnet_b0",
    (1280, 23): "tf_efficientnet_b1",
    (1408, 23): "tf_efficientnet_b2",
    (1536, 26): "efficientnet_b3",
    (1792, 32): "tf_efficientnet_b4",
    (2048, 39): "tf_efficientnet_b5",
    (2304, 45): "tf_efficientnet_b6",
    (2560, 55): "tf_efficientnet_b7",
}
LIKELY_SIZE_PX = 640  # That of the run which the thesis most likely used.
MEAN, SD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

_FIX = (
    "Give one of the winner's EfficientNet files, such as 9c_b5ns_1.5e_640_ext_15ep_best_fold0.pth."
)


def load_winner_network(path: Path, size_px: int | None = None) -> Network:
    weights = _load_backbone_weights(path)
    blocks = {tuple(key.split(".")[1:3]) for key in weights if key.startswith("blocks.")}
    name = BACKBONES.get((len(weights.get("conv_head.weight", ())), len(blocks)))
    if name is None:
        raise InputError(f"{path} holds no EfficientNet under the keys 'enet.'. {_FIX}")
    module = timm.create_model(name, num_classes=0)
    try:
        module.load_state_dict(weights, strict=True)  # So that nothing random is left.
    except RuntimeError:
        raise InputError(f"{path} is like {name}, but its tensors do not fit. {_FIX}") from None
    size_px = size_px or _guess_trained_size_px(path)
    steps = [
        transforms.Resize((size_px, size_px), transforms.InterpolationMode.BILINEAR),
        transforms.ToTensor(),
        transforms.Normalize(MEAN, SD),
    ]
    return Network(f"a checkpoint of {name}", module, transforms.Compose(steps), size_px)


def _load_backbone_weights(path: Path) -> dict[str, Any]:
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They concern files that are refused here.
        try:
            saved = torch.load(file, map_location="cpu", weights_only=True)
        except Exception:  # It raises many kinds, and its message advises unpickling.
            raise InputError(
                f"{path} is damaged, or holds more than weights, which would be unsafe to load. "
                "Download it again, or save the model's state_dict() alone."
            ) from None
    items = saved.items() if isinstance(saved, dict) else ()
    tensors = {str(key).removeprefix("module."): each for key, each in items}  # From several GPUs.
    return {
        key.removeprefix("enet."): tensor
        for key, tensor in tensors.items()
        if key.startswith("enet.") and torch.is_tensor(tensor)
    }


def _guess_trained_size_px(path: Path) -> int:
    """Read the size from the file's name, where each of the winner's runs has it before `_ext`."""
    if found := re.search(r"_([1-9]\d\d)_ext_", path.name):
        return int(found[1])
    add_note(
        f"The name {path.name} does not give the size that the network was trained at, so "
        f"{LIKELY_SIZE_PX} px is used. You can set another size with --size-px."
    )
    return LIKELY_SIZE_PX

"""Where a scene's cross and text go, for the window, the operator's view and a replay alike."""

from highlighter.display.base import Picture, Scene
from highlighter.display.shapes import BLACK, Box, Label
from highlighter.geometry import Screen, centred_origin_px

_CROSS_ARM_DEG = 0.5
_CROSS_LINE_PX = 4


def foreground(scene: Scene, screen: Screen) -> list[Box | Label]:
    """Return what is drawn over the picture and its cue, in order."""
    shapes: list[Box | Label] = []
    if scene.cross:
        long_px = 2 * round(_CROSS_ARM_DEG * screen.px_per_deg)
        for size_px in ((long_px, _CROSS_LINE_PX), (_CROSS_LINE_PX, long_px)):
            shapes.append(Box(centred_origin_px(size_px, screen.size_px), size_px))
    if scene.text and scene.picture:
        shapes += _caption(" ".join(scene.text.splitlines()), scene.picture, screen)
    elif scene.text:
        box_px = min(0.95 * screen.width_px, screen.height_px), 0.95 * screen.height_px
        shapes.append(Label(scene.text, screen.centre_px, box_px, screen.height_px / 32))
    return shapes


def _caption(line: str, picture: Picture, screen: Screen) -> list[Box | Label]:
    """Put a line under the picture. Its black ground shows only where it must cover the picture."""
    letter_px = screen.height_px / 40
    # Few letters are wider than they are high, and a line that is too long shrinks.
    width_px = round(min((len(line) + 1) * letter_px, 0.95 * screen.width_px))
    height_px = round(1.6 * letter_px)
    foot_px = centred_origin_px(picture.size_px, screen.size_px)[1] + picture.size_px[1]
    top_px = min(foot_px + round(letter_px / 2), screen.height_px - height_px)
    centre_px = screen.centre_px[0], top_px + height_px / 2
    return [
        Box(((screen.width_px - width_px) // 2, top_px), (width_px, height_px), BLACK),
        Label(line, centre_px, (width_px, height_px), letter_px),
    ]

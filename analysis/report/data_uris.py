"""Pictures as addresses that hold their data, so that a page needs no other file."""

import base64
import io

from PIL import Image


def encode_jpeg(image: Image.Image) -> str:
    jpeg = io.BytesIO()
    (image if image.mode == "L" else image.convert("RGB")).save(jpeg, "JPEG", quality=80)
    return make_data_uri(jpeg.getvalue(), "image/jpeg")


def encode_png(image: Image.Image) -> str:
    png = io.BytesIO()
    image.save(png, "PNG")
    return make_data_uri(png.getvalue(), "image/png")


def make_data_uri(data: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"

"""Small pictures for the tests, and the way to write and read them."""

import numpy as np
from PIL import Image
from support import SAMPLES

EDGE = np.array(
    [[0, 0, 255, 255], [0, 255, 255, 255], [255, 255, 0, 0], [0, 0, 0, 255], [10, 60, 200, 250]], np.uint8
)
CAMERA = SAMPLES / "camera.png"


def picture(name, samples, **options):
    Image.fromarray(samples).save(name, **options)
    return name


def pixels(name):
    return np.asarray(Image.open(name))

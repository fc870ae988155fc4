"""Cut the shipped photographs from scikit-image's. Needs `pip install scikit-image`.

They are saved as PNG: a method that learns edges would learn the edges of JPEG's 8x8 blocks.
"""

import skimage.data
from PIL import Image

from ufldl.data.shipped import PHOTOGRAPHS

# Halving the largest keeps the five under 1 MB.
SHRINK_FACTORS = {"camera": 1, "chelsea": 1, "coffee": 2, "grass": 1, "gravel": 1}

if __name__ == "__main__":
    for name, factor in SHRINK_FACTORS.items():
        photograph = Image.fromarray(getattr(skimage.data, name)())
        photograph.reduce(factor).save(PHOTOGRAPHS / f"{name}.png", optimize=True)

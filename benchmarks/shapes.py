"""Write tables of awkward shapes, for `models.py cells`.

    python benchmarks/shapes.py FOLDER

Needs pandas, SciPy and scikit-learn.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.ndimage import shift, zoom
from sklearn.datasets import load_digits


def table(x: Any, y: Any) -> pd.DataFrame:
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def many_classes(draw: Generator) -> pd.DataFrame:
    """3,000 rows of 12 numbers in 100 classes."""
    y = draw.permutation(3000) % 100
    x = draw.normal(size=(100, 12))[y] + 0.6 * draw.normal(size=(3000, 12))
    return table(x.round(3), [f"c{label}" for label in y])


def clinic(draw: Generator) -> pd.DataFrame:
    """2,500 rows of 25 numbers with a rare outcome; 14 columns lack 30% of their cells."""
    factors = draw.normal(size=(2500, 4))
    x = factors @ draw.normal(size=(4, 25)) + draw.normal(size=(2500, 25))
    x[:, :10], x[:, 18:] = np.exp(x[:, :10] / 2), x[:, 18:] > 1.5
    x[:, :14][draw.random((2500, 14)) < 0.3] = np.nan
    return table(x.round(2), 1 * (factors[:, 0] + factors[:, 1] + draw.normal(size=2500) > 3))


def houses(draw: Generator) -> pd.DataFrame:
    """3,000 prices, from 10 skewed numbers and 6 categories of up to 200 levels."""
    x = np.exp(draw.normal(size=(3000, 10)) * np.linspace(0.3, 1.2, 10)).round(3)
    frame = table(x, (1e5 * (x[:, 0] + 0.3 * x[:, 3] + 0.2 * draw.normal(size=3000))).round())
    for most in (4, 6, 10, 25, 50, 200):
        frame.insert(0, f"c{most}", [f"L{level}" for level in np.minimum(draw.zipf(1.4, 3000), most)])
    return frame


def words(draw: Generator) -> pd.DataFrame:
    """2,000 rows of 400 indicators, most of them rare."""
    x = 1 * (draw.random((2000, 400)) < 0.2 * draw.random(400) ** 3 + 0.003)
    margins = x @ draw.normal(size=400)
    return table(x, 1 * (margins + draw.normal(size=2000) > np.median(margins)))


def pixels(draw: Generator) -> pd.DataFrame:
    """1,200 of the UCI digits, enlarged to 16 by 16 pixels and shifted."""
    digits = load_digits()
    large = (np.pad(zoom(image, 1.5, order=1), 2) for image in digits.images[:1200])
    x = np.array([shift(image, 0.6 * draw.normal(size=2), order=1).ravel() for image in large])
    return table((16 * x).round().astype(int), digits.target[:1200])


def spectra(draw: Generator) -> pd.DataFrame:
    """1,200 mixtures of 6 peaks at 100 wavelengths, with an amount to predict."""
    amounts = draw.random((1200, 6))
    peaks = np.exp(-(((np.linspace(0, 1, 100) - draw.random((6, 1))) / 0.1) ** 2))
    x = amounts @ peaks + 1e-3 * draw.normal(size=(1200, 100))
    return table(x.round(5), (3 * amounts[:, 0] + amounts[:, 1] + 0.05 * draw.normal(size=1200)).round(3))


def visits(draw: Generator) -> pd.DataFrame:
    """About 2,000 rows of 15 numbers, from 500 patients who each have one outcome. Give `--group patient`."""
    traits = draw.normal(size=(500, 15))
    risks = traits[:, :4].sum(axis=1) + traits[:, 0] * traits[:, 5] + draw.normal(size=500)
    patient = np.repeat(np.arange(500), 1 + draw.poisson(3, 500))
    frame = table(
        (traits[patient] + 0.5 * draw.normal(size=(len(patient), 15))).round(2), 1 * (risks[patient] > 0)
    )
    frame.insert(0, "patient", [f"P{number}" for number in patient])
    return frame


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for shape in (many_classes, clinic, houses, words, pixels, spectra, visits):
        shape(np.random.default_rng(0)).to_csv(folder / f"{shape.__name__}.csv", index=False)

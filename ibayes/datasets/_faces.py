"""Drawn faces: each a new person, whose shape is the mean plus a random amount of five modes."""

import numpy as np

from ibayes._types import Array
from ibayes.datasets._drawing import Canvas, oval, rounded, smooth_noise
from ibayes.datasets._subjects import SIDE, Template, cut_out, template_canvas

MIRROR = np.array([-1, 1])


def _both_sides(right: list[tuple[float, float]]) -> Array:
    """Complete a line that runs from the middle of the face outwards to the right."""
    half = np.array(right)
    return np.vstack([half[:0:-1] * MIRROR, half])


JAW = _both_sides([(0, 0.88), (0.24, 0.81), (0.45, 0.6), (0.57, 0.3), (0.61, -0.05)])
BROW = np.array([(0.11, -0.25), (0.28, -0.31), (0.45, -0.24)])
EYE = np.array([(0.14, -0.07), (0.27, -0.14), (0.4, -0.08), (0.27, -0.02)])
NOSE = _both_sides([(0, 0.3), (0.12, 0.25), (0.06, 0.02)])
MOUTH = np.array([(-0.23, 0.5), (0, 0.44), (0.23, 0.5), (0, 0.6)])
LANDMARKS = np.vstack([JAW, BROW * MIRROR, BROW, EYE * MIRROR, EYE, NOSE, MOUTH])

# One standard deviation of each mode, as bumps (x, y, width, dx, dy).
SHAPE_MODES = {
    "width": [(-0.65, 0.35, 0.4, -0.06, 0), (0.65, 0.35, 0.4, 0.06, 0)],
    "turn": [(0, 0.15, 0.4, 0.05, 0)],
    "chin": [(0, 0.9, 0.35, 0, 0.055)],
    "smile": [(-0.26, 0.5, 0.14, -0.018, -0.028), (0.26, 0.5, 0.14, 0.018, -0.028)],
    "brows": [(0, -0.42, 0.3, 0, -0.035)],
}


def face(rng: np.random.Generator) -> Template:
    """Draw one person."""
    skin, hair = rng.uniform(0.5, 0.85), rng.uniform(0.08, 0.38)
    head = rounded(np.vstack([JAW * (1.02, 1.02), (0.62, -0.5), (0.35, -0.8), (-0.35, -0.8), (-0.62, -0.5)]), 2)
    length, width = rng.uniform(-0.1, 0.75), rng.uniform(0.72, 0.84)
    mane = rounded(_both_sides([(0, -0.99), (0.55, -0.92), (width, -0.45), (width - 0.04, length), (0.4, length)]))
    ears = [oval((side * 0.62, 0.05), (0.08, 0.16)) for side in (-1, 1)]

    canvas = template_canvas(hair)
    for ear in ears:
        canvas.fill(ear, 0.8 * skin)
    canvas.fill(head, 0.8 * skin)
    _shade(canvas, head, skin, rng)
    parting, line = rng.uniform(-0.4, 0.4), rng.uniform(-0.72, -0.55)
    fringe = [(-0.66, -0.05), (-0.52, -0.45), (parting, line), (parting, line - 0.08), (0.52, -0.45), (0.66, -0.05)]
    canvas.fill(rounded([*fringe, (0.75, -0.6), (0.4, -0.97), (-0.4, -0.97), (-0.75, -0.6)], 2), hair)
    _draw_features(canvas, skin, hair, rng)

    tones = canvas.values(2)
    tones = tones + 0.012 * smooth_noise((SIDE // 2, SIDE // 2), 2.5, rng)
    amounts = np.clip(rng.standard_normal(len(SHAPE_MODES)), -2.5, 2.5)
    bumps = [np.array(mode) * [1, 1, 1, k, k] for mode, k in zip(SHAPE_MODES.values(), amounts, strict=True)]
    return Template(tones, cut_out(head, mane, *ears), LANDMARKS, np.vstack(bumps))


def _shade(canvas: Canvas, head: Array, skin: float, rng: np.random.Generator) -> None:
    """Give the skin soft light and shadow, inside a sharp outline."""
    soft = Canvas((SIDE // 4, SIDE // 4), 0.78 * skin, zoom=SIDE / 8, origin=SIDE / 8)
    soft.fill(0.86 * head + (rng.uniform(-0.06, 0.06), -0.02), skin)
    if rng.random() < 0.25:
        soft.fill(oval((0, 0.7), (0.5, 0.33)), skin * rng.uniform(0.55, 0.8))  # a beard
    for side in (-1, 1):
        soft.fill(oval((side * 0.25, -0.11), (0.17, 0.09)), 0.8 * skin)
        soft.fill(oval((side * 0.34, 0.2), (0.12, 0.1)), 1.07 * skin)
        soft.stroke([(side * 0.08, -0.05), (side * 0.12, 0.26)], 0.05, 0.78 * skin)
    soft.stroke([(0, -0.2), (0, 0.22)], 0.08, 1.13 * skin)
    soft.fill(oval((0, 0.66), (0.12, 0.025)), 0.75 * skin)
    soft.blur(0.04)
    inside = template_canvas(0)
    inside.fill(head, 1)
    canvas.picture.paste(soft.picture.resize((SIDE, SIDE), 2), mask=inside.picture)


def _draw_features(canvas: Canvas, skin: float, hair: float, rng: np.random.Generator) -> None:
    brow, iris, gaze = rng.uniform(0.03, 0.06), rng.uniform(0.15, 0.45), rng.uniform(-0.025, 0.025)
    glasses = rng.random() < 0.2
    eye = rounded((EYE[[0, 0, 1, 2, 2, 3]] - (0.27, -0.08)) * (1, 1.35) + (0.27, -0.08), 2)
    for side in (-1, 1):
        flip, pupil = np.array([side, 1]), np.array([side * 0.27 + gaze, -0.08])
        canvas.stroke(BROW * flip, brow, 0.8 * hair)
        canvas.fill(eye * flip, 0.92)
        canvas.fill(oval(pupil, (0.055, 0.055)), iris)
        canvas.fill(oval(pupil, (0.027, 0.027)), 0.03)
        canvas.fill(oval(pupil - 0.02, (0.012, 0.012)), 1)
        canvas.stroke(eye[:14] * flip, 0.022, 0.1)
        canvas.fill(oval((side * 0.065, 0.275), (0.032, 0.017)), 0.35 * skin)
        if glasses:
            rim = oval((0.28, -0.06), (0.21, 0.15)) * flip
            canvas.stroke(np.vstack([rim, rim[:1], (side * 0.62, -0.1)]), 0.018, 0.15)
            canvas.stroke([(0, -0.11), (side * 0.08, -0.09)], 0.018, 0.15)
    canvas.stroke(_both_sides([(0, 0.305), (0.09, 0.29), (0.125, 0.25), (0.105, 0.2)]), 0.014, 0.6 * skin)
    lips = [MOUTH[0], MOUTH[0], (-0.07, 0.43), (0, 0.455), (0.07, 0.43), MOUTH[2], MOUTH[2], (0.1, 0.61), (-0.1, 0.61)]
    canvas.fill(rounded(lips, 2), skin * rng.uniform(0.55, 0.75))
    canvas.stroke(_both_sides([(0, 0.52), (0.12, 0.515), (0.235, 0.495)]), 0.016, 0.25 * skin)
    if rng.random() < 0.3:
        canvas.fill(oval((0, 0.52), (0.14, 0.022)), 0.92)  # teeth

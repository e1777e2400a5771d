"""An active appearance model (thesis section 2.4.1, after Cootes et al., 2001).

Shape and texture each have principal components. The texture is the image warped to the mean shape, and a fit moves
the shape until that texture is one which the components can explain.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter, map_coordinates

from ibayes._types import Array
from ibayes.io.images import ImageSource
from ibayes.supervised.base import Locator, LocatorSettings, check_count
from ibayes.supervised.components import ShapeModel, fit_shape_model, principal_components
from ibayes.supervised.mesh import pixels_around
from ibayes.supervised.search import SHRINK, key_landmarks
from ibayes.supervised.views import Examples, Layout

LEVELS = ((4.0, 4.0), (2.0, 3.0), (1.0, 2.0))  # the blur and the spacing of the texture's pixels, coarse to fine
RIM = 6.0  # pixels of texture outside the landmarks, so that an outline has two sides
PATCH = 5  # pixels a side, in an overview
FAINT = 1e-3
NOISE=4.0
SOFT=1.0
ROB=2.0
STEP=1.0

@dataclass(frozen=True, kw_only=True)
class AppearanceSettings(LocatorSettings):
    """The settings of the AAM.

    Attributes
    ----------
    n_components, n_textures : int
        At most this many principal components of shape, and of texture, are kept.
    n_iterations : int
        Gauss-Newton steps at each of the three scales.
    """

    n_components: int = 20
    n_textures: int = 30
    n_iterations: int = 8

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("n_components", self.n_components, 0, 500)
        check_count("n_textures", self.n_textures, 0, 500)
        check_count("n_iterations", self.n_iterations, 1, 1000)


@dataclass(frozen=True)
class TextureModel:
    blur: float
    lattice: Array
    motions: Array
    mean: Array
    components: Array


@dataclass(frozen=True)
class AppearanceModel:
    layout: Layout
    shape: ShapeModel
    textures: tuple[TextureModel, ...]
    key_patches: Array


def edge_structure(view: Array, blur: float) -> Array:
    """Return the gradient (2, H, W), divided by its own length plus the mean length nearby."""
    gradient = np.array(np.gradient(gaussian_filter(view, blur, truncate=3)))
    length = np.hypot(*gradient)
    return gradient / (length + SOFT*length.mean() + FAINT)


def read_texture(channels: Array, points: Array) -> Array:
    return np.array([map_coordinates(channel, points.T[::-1], order=1, mode="nearest") for channel in channels])


def standardise(texture):
    return texture / max(np.sqrt(np.mean(texture**2)), FAINT)


def learn_texture(views, shape, blur, spacing, n_textures) -> TextureModel:
    lattice, weights = pixels_around(shape.mean, RIM, spacing)
    textures = np.array([standardise(read_texture(edge_structure(view, blur), lattice + weights @ (points - shape.mean)).ravel()) for view, points in views])
    mean = textures.mean(axis=0)
    components, _ = principal_components(textures - mean, n_textures)
    return TextureModel(blur, lattice, (weights @ shape.basis).astype(np.float32), mean, components)


def fit_texture(texture: TextureModel, view: Array, weights: Array, n_iterations: int) -> tuple[Array, float]:
    edges = edge_structure(view, texture.blur)
    channels = np.concatenate([edges, np.gradient(edges, axis=2), np.gradient(edges, axis=1)])
    mx,my=np.ascontiguousarray(np.moveaxis(texture.motions,2,0))[:,:,None]
    for _ in range(n_iterations):
        values, along_x, along_y = read_texture(channels, texture.lattice + np.tensordot(weights, texture.motions, 1)).reshape(3, 2, -1)
        gain = 1 / max(np.sqrt(np.mean(values**2)), FAINT)
        residual = gain * values.ravel() - texture.mean
        jacobian = gain * (along_x * mx + along_y * my).reshape(len(weights), -1)
        residual -= texture.components @ residual @ texture.components
        jacobian -= jacobian @ texture.components.T @ texture.components
        error = np.mean(residual**2)
        trust = 1/(1+residual**2/(ROB*error+1e-9))
        noise = NOISE * error + 1e-6
        wj=jacobian*trust
        weights = weights - STEP*np.linalg.solve(wj @ jacobian.T + noise * np.eye(len(weights)), wj @ residual + noise * weights)
    return weights, -float(error)


def patches(overview: Array) -> Array:
    edges = np.pad(edge_structure(overview, 0.7), [(0, 0), (PATCH // 2,) * 2, (PATCH // 2,) * 2])
    return sliding_window_view(edges, overview.shape, axis=(1, 2)).reshape(-1, *overview.shape)


class AppearanceLocator(Locator[AppearanceSettings, AppearanceModel]):
    """An active appearance model, fitted from coarse to fine. `AppearanceSettings` lists the settings."""

    name = "aam"
    settings_type = AppearanceSettings
    model_type = AppearanceModel
    fewest_images = 2

    def _learn(self, examples: Examples, unlabelled: Sequence[ImageSource]) -> AppearanceModel:
        views, keys = list(examples.views()), key_landmarks(examples.layout.mean)
        shape = fit_shape_model(np.array([points for _, points in views]), self.settings.n_components)
        textures = tuple(learn_texture(views, shape, *level, self.settings.n_textures) for level in LEVELS)
        key_patches = np.mean([read_texture(patches(view), points[keys]).T for view, points in examples.views(SHRINK)], axis=0)
        return AppearanceModel(examples.layout, shape, textures, key_patches)

    def _key_fields(self, model: AppearanceModel, overview: Array) -> Array:
        windows = patches(overview)
        lengths = np.sqrt(np.einsum("dyx,dyx->yx", windows, windows))
        return np.tensordot(model.key_patches, windows, 1) / (lengths + 0.5)

    def _rate(self, model: AppearanceModel, view: Array) -> tuple[Array, float]:
        return self._fit(model, view, model.textures[:2], 4)

    def _refine(self, model: AppearanceModel, view: Array, rng: np.random.Generator) -> tuple[Array, float]:
        points, score = self._fit(model, view, model.textures, self.settings.n_iterations)
        return points[None], score

    def _fit(self, model, view, textures, n) -> tuple[Array, float]:
        weights = np.zeros(len(model.shape.basis))
        for texture in textures:
            weights, score = fit_texture(texture, view, weights, n)
        return model.shape.mean + np.tensordot(weights, model.shape.basis, 1), score

"""Images to experiment on: generated scenes with exact truth, and loaders for public sets."""

from ibayes.datasets.backgrounds import make_backgrounds
from ibayes.datasets.scenes import SCENES, Scene, SceneSettings, make_scene

__all__ = ["SCENES", "Scene", "SceneSettings", "make_backgrounds", "make_scene"]

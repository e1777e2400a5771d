"""Files in and out: images, landmarks, folders of photos, saved work and result tables."""

from ibayes.io.archive import ArchiveError
from ibayes.io.folders import list_photos
from ibayes.io.images import ImageError, as_grey, read_image
from ibayes.io.landmarks import LandmarkError, read_landmarks

__all__ = ["ArchiveError", "ImageError", "LandmarkError", "as_grey", "list_photos", "read_image", "read_landmarks"]

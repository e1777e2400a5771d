"""What people do next with matches: a folder of tables and pictures, and photos aligned with the first."""

from ibayes.export.alignment import align_photo, mean_photo
from ibayes.export.folder import check_destination, unused_folder, write_results

__all__ = ["align_photo", "check_destination", "mean_photo", "unused_folder", "write_results"]

"""Files in and out: images, landmarks, folders of photos, saved work and result tables."""

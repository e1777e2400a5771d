"""What the notebooks need beyond the library: exercises, chapter 2's baselines, and copies for students."""

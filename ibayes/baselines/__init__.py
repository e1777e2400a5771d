"""Chapter 2's classical object models in their plainest form, and pairs of images on which to break them."""

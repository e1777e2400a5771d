"""What the extended and full methods share: a likelihood under any pose, and the sampler of Algorithms 5 and 7."""

"""The course's exercises: each function takes a seed and returns an ``Exercise`` with its data and its check."""

from ibayes._lazy import offer

__getattr__, __dir__ = offer(__name__)

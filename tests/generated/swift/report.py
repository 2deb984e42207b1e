"""Reads the lines that Support.swift prints."""

from dataclasses import replace

from ..language import Truth
from ..report import read_report
from .type_names import as_written, optional


def read_truths(output: str) -> list[Truth]:
    truths = read_report(output, as_written)
    # A path may end at the Optional that holds the closure.
    return [replace(truth, types=(*truth.types, optional(truth.types[0]))) for truth in truths]

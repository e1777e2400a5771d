"""Writes chapter 5's results as a Markdown page, each beside what the thesis found."""

from collections.abc import Mapping
from typing import NamedTuple

from ibayes.evaluation.comparison import detection_table, thesis_table
from ibayes.evaluation.store import Results
from ibayes.evaluation.table import Table


class Section(NamedTuple):
    """A heading, its text, the number of a thesis table or the name of a detection set, and figure numbers."""

    title: str
    text: str
    table: str = ""
    detection: str = ""
    figures: tuple[str, ...] = ()


SECTIONS = (
    Section(
        "Table 5.1: the bound on βσ²",
        "Quartiles of the positive λ of equation (5.1), over random pairs of BioID photos at their published size.",
        table="5.1",
    ),
    Section(
        "Table 5.2 and Figure 5.5: matching errors on the cat",
        "Pixels, over sequences of ten images. The generated cat stands in for the thesis's private dog photos.\n"
        "EBGM learns from N annotated images and is tested on the next. In the thesis the error stays about level\n"
        "along the sequence, and M3's is least in the second image.",
        table="5.2",
        figures=("5.5",),
    ),
    Section(
        "Table 5.3: matching errors on the sign",
        "The generated sign, at 0.6 to 1.65 times its first size, stands in for the thesis's private photos.",
        table="5.3",
    ),
    Section(
        "Table 5.4: matching errors on IMM faces",
        "Photographs of 37 people, with clutter in place of the backdrop.",
        table="5.4",
    ),
    Section(
        "Table 5.4: supervised methods",
        "Mean error of the 58 landmarks (interval) ± deviation over the photos, after training on other people before\n"
        "a plain backdrop. The thesis's 2.76 is that of Tamminen and Lampinen (2006), whose method is the nearest\n"
        "published relative of the learnt prior here.",
        table="5.4b",
    ),
    Section(
        "Figure 5.8: detecting the cat",
        "The score is the mean of AUR and EER accuracy after learning N images: 0.5 is chance, and 1 is perfect.\n"
        "On the thesis's dogs, M3 separates the images from N = 1, while M1 and M2 start low and approach 1.",
        detection="cat",
        figures=("5.8",),
    ),
    Section(
        "Figure 5.10: detecting the cat at any angle",
        "On the thesis's turned dogs, M3 loses almost nothing, and M1 and M2 improve as they meet more angles.",
        detection="turned-cat",
        figures=("5.10",),
    ),
    Section(
        "Figures 5.11, 5.12, 5.16 and 5.17: detecting Caltech faces",
        "In the thesis M3 leads, M1 beats M2 but dips at N = 3, and M3 gains from more particles (except at N = 1)\n"
        "and from fewer invariances. Its last curve in Figure 5.17 is on the Caltech-101 faces, as all are here.",
        detection="caltech-faces",
        figures=("5.11", "5.12", "5.16", "5.17"),
    ),
    Section(
        "Table 5.5: EER accuracy on Caltech faces",
        "Percent. The batch methods that the thesis lists reach 86 to 100 from 50 to 300 training images; the two\n"
        "that learn from one image reach about 59 and 88.",
        table="5.5",
    ),
    Section(
        "Table 5.6: AUR on Caltech faces",
        "Percent. For the incremental method of Fei-Fei et al. (2007) the thesis reads off at most 86, 92 and 91, and\n"
        "about 88.",
        table="5.6",
    ),
    Section(
        "Figure 5.13: detecting BioID faces",
        "In the thesis M1 does well here, and the set is too hard for M2 and M3.",
        detection="bioid",
        figures=("5.13",),
    ),
    Section(
        "Figures 5.14, 5.15, 5.18 and 5.19: detecting butterflies",
        "Red admirals from the Leeds set stand in for the thesis's peacocks and its six other species. There M1 and\n"
        "M2 fail, and M3 does moderately well, gains from more particles, and stays below the batch method of\n"
        "Lazebnik et al. (2004). Its score settles after about 100 sequences.",
        detection="admirals",
        figures=("5.14", "5.15", "5.18", "5.19"),
    ),
    Section(
        "Figure 5.20: time along the sequence",
        "On Caltech faces. In the thesis an image takes minutes, and the time grows along the sequence, most for M3.",
        figures=("5.20",),
    ),
)


def make_report(results: Results, pictures: Mapping[str, str]) -> str:
    """Return the sections that `results` has runs for. `pictures` maps a figure's number to its file."""
    parts = []
    for section in SECTIONS:
        tables = [thesis_table(section.table, results)] if section.table else []
        tables += [detection_table(section.detection, results)] if section.detection else []
        shown = [table.to_markdown() for table in tables if len(table)]
        shown += [f"![Figure {number}]({pictures[number]})" for number in section.figures if number in pictures]
        if shown:
            parts += [f"## {section.title}", section.text, *shown]

    runs = {name: results.describe(name) for name in results.names()}
    hardware = "; ".join(sorted({run["hardware"] for run in runs.values()}))
    commands = Table.from_rows(
        [{"run": name, "sequences": run["sequences"], "command": f"`{run['command']}`"} for name, run in runs.items()]
    )
    parts += ["## The runs", f"Brackets above hold 95% bootstrap intervals. Hardware: {hardware}."]
    return "\n\n".join([*parts, commands.to_markdown()]) + "\n"

"""Do chains of built-in learners give the published pattern, and how do they compare with people?

Run as `python -m benchmarks.chains [FIGURE.png]`. It runs the bundled config and, if the reference
data is there, the human chains as a study. It exits 1 if the pattern does not hold.
"""

import json
import sys
import tempfile
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.human import DATA, SLOTS
from pytest_glossobench import run

PANELS = {
    "transmission_error": "Transmission error",
    "expressivity": "Expressivity",
    "topsim": "Topographic similarity",
}
COLOURS = {"none": "#1f63a8", "filter": "#c2570c", "game": "#12806a", "people": "#1d2530"}
LEAST_RISE, COLLAPSED, CHANCE = 0.2, 0.25, 1 / 6


def human_study(folder):
    config = {
        "language": "people",
        "corpus": str(DATA / "human" / "beckner-chains.csv"),
        "columns": {"ailang": "word", "meaning_slots": SLOTS},
        "study": {"by": ["chain", "generation"], "time": "generation", "unit": "chain"},
        "axes": ["expressivity"],
    }
    (folder / "config.yaml").write_text(json.dumps(config))
    return run(folder, out=folder).scorecard.study


def curves_of(points):
    """By measure, then by generation."""
    curves = {}
    for point in points:
        for name, estimate in point.measures.items():
            curves.setdefault(name, {})[int(point.time)] = estimate
    return curves


def ends(curve):
    return curve[min(curve)].score, curve[max(curve)].score


def draw(lines, path):
    figure = Figure(figsize=(10, 3.1), layout="constrained")
    for axes, (name, title) in zip(figure.subplots(1, len(PANELS)), PANELS.items(), strict=True):
        for label, curves in lines.items():
            times, estimates = zip(*curves[name].items(), strict=True)
            look = {"color": COLOURS[label], "linestyle": "--" if label == "people" else "-"}
            axes.plot(times, [it.score for it in estimates], label=label, **look)
            bands = zip(*(it.ci or (it.score, it.score) for it in estimates), strict=True)
            axes.fill_between(times, *bands, color=COLOURS[label], alpha=0.13, linewidth=0)
        axes.set(title=title, xlabel="generation", xlim=(0, 10))
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].legend(frameon=False, ncols=2, loc="upper right")
    figure.axes[0].set_ylim(0, 0.85)
    figure.savefig(path, dpi=130)


def main(figure=None):
    with tempfile.TemporaryDirectory() as folder:
        points = run("chain", out=folder).scorecard.study.points
        lines = {
            pressure: curves_of(it for it in points if it.condition.endswith(pressure))
            for pressure in ("none", "filter", "game")
        }
        people = {"people": curves_of(human_study(Path(folder)).points)} if DATA.is_dir() else {}
    print(f"{'first, last':12}", *(f"{name:>20}" for name in PANELS))
    for label, curves in (lines | people).items():
        print(f"{label:12}", *("{:14.2f},{:5.2f}".format(*ends(curves[name])) for name in PANELS))
    success = ends(lines["game"]["game_success"])[1]
    print(f"game success in the last round: {success:.2f}, against {CHANCE:.2f} by chance")
    if figure:
        draw(lines | people, figure)
    errors = [ends(curves["transmission_error"]) for curves in lines.values()]
    kept = {label: ends(curves["expressivity"])[1] for label, curves in lines.items()}
    topsims = [ends(lines[label]["topsim"]) for label in ("filter", "game")]
    return int(
        any(last >= first for first, last in errors)
        or kept["none"] > COLLAPSED
        or min(kept["filter"], kept["game"]) < 2 * COLLAPSED
        or any(last - first < LEAST_RISE for first, last in topsims)
        or success < 3 * CHANCE
    )


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

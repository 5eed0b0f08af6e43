"""Every writer against every reader."""

import html
import json
from collections import Counter

import numpy as np
import pytest
from support.runs import lines_with, rows

from pytest_glossobench.cli.main import main

SPEAKER = """
if 'Keys:' not in prompt:
    open('written', 'a').write({name!r} + last + '\\n')
    return {name!r} + last.split()[-1]
writer, n = last[0], int(last[1:])
return json.dumps({{'n': n if {understands} else -1}})
"""


def speakers(shop, **understands):
    bodies = {name: SPEAKER.format(name=name, understands=it) for name, it in understands.items()}
    return {name: shop.model(body, name) for name, body in bodies.items()}


def matrix_of(result):
    (path,) = result.out.glob("*/*/*/matrix.json")
    return path.parent, json.loads(path.read_text())


@pytest.mark.parametrize("workers", ["0", "2"])
def test_each_message_is_written_once_and_the_matrix_verifies(shop, workers, capsys, says):
    both = list(speakers(shop, a="writer == 'a' or n < 2", b="writer == 'b'").values())
    axes = ["compression", "recoverability"]
    shop.language(rows(8), examples=0, axes=axes, model=both, decoder_model=both)
    result = shop.run("-n", workers, trust=True, cache="none", apart=workers != "0")
    assert result.ret == 0
    assert [it.name for it in result.folders] == [
        f"{w}-model+{r}-model" for w in "ab" for r in "ab"
    ]
    assert list(Counter((shop.path / "written").read_text().splitlines()).values()) == [1] * 16

    folder, matrix = matrix_of(result)
    (part,) = matrix["modes"].values()
    assert [[cell["score"] for cell in row] for row in part["scores"]] == [[1, 0], [0.25, 1]]
    assert (part["own_advantage"]["diff"], part["own_advantage"]["p"]) == (0.875, 2 / 2**8)
    result.pytest.stdout.fnmatch_lines(["python:b:model *0.250 *1.000[*] *"])
    (finding,) = lines_with(result.text, "+0.875")
    says(finding)
    assert finding in html.unescape((folder / "report.html").read_text())

    assert main(["verify", str(folder)]) == 0
    (folder / "matrix.json").write_text(json.dumps(matrix).replace("0.875", "0.975"))
    assert main(["verify", str(folder)]) == 1
    assert "own_advantage.diff is 0.975" in capsys.readouterr().out


def test_a_better_reader_is_not_taken_for_one_that_favours_itself(shop, says):
    both = ",".join(speakers(shop, a="True", b="n < 2").values())
    shop.language(rows(8), examples=0, axes=["recoverability"])
    result = shop.run(model=both, decoder=both)
    test = matrix_of(result)[1]["modes"]["recoverability"]["own_advantage"]
    assert (test["diff"], test["p"]) == (0, 1)
    says(lines_with(result.text, "+0.000"))


def test_the_advantage_is_that_of_a_least_squares_fit(shop):
    found = speakers(shop, a="writer == 'a' or n < 3", b="n < 5", c="writer == 'b' and n > 1")
    shop.language(rows(6), examples=0, axes=["recoverability"])
    result = shop.run(model=f"{found['a']},{found['b']}", decoder=",".join(found.values()), id="x")
    folder, matrix = matrix_of(result)
    part = matrix["modes"]["recoverability"]
    design = [[w == r, w, r == 0, r == 1, r == 2] for w in range(2) for r in range(3)]
    scores = [cell["score"] for row in part["scores"] for cell in row]
    fit = np.linalg.lstsq(np.array(design, dtype=float), scores)[0]
    assert (folder.name, part["own_advantage"]["diff"]) == ("x.matrix", pytest.approx(fit[0]))


def test_strangers_get_a_matrix_and_no_test_and_writers_alone_a_run_each(shop, says):
    a, b, c = speakers(shop, a="True", b="True", c="writer == 'a'").values()
    shop.language(rows(4), examples=0, axes=["compression", "recoverability"])
    result = shop.run(model=f"{a},{b}", decoder=c)
    part = matrix_of(result)[1]["modes"]["recoverability"]
    assert not part.get("own_advantage")
    says(lines_with(result.text, part["untested"]))
    alone = shop.run(model=f"{a},{b}")
    assert [it.name for it in alone.folders] == ["a-model+no-reader", "b-model+no-reader"]

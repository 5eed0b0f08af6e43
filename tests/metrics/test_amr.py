import penman
import pytest
from penman.models.amr import model

from pytest_glossobench.limits import MAX_GRAPH_VARIABLES, MAX_NESTING
from pytest_glossobench.metrics.amr import Graph, GraphError, first_graph, parse_graph
from pytest_glossobench.metrics.amr_bank import split_bank

WANT = "(w / want-01 :ARG0 (b / boy))"


def test_triples_are_normalised():
    text = """# ::snt a comment (with brackets
    (S / See-01~e.2 :ARG0-of (t / "Try" :mod S :MOD 4)  # another
       :consist-of t :name "t" :name "a (b) \\" c" :domain t)"""
    assert parse_graph(text) == Graph(
        concepts=("see-01", "try"),
        attributes=((0, ":name", 'a (b) \\" c'), (0, ":name", "t"), (1, ":mod", "4")),
        edges=((0, ":consist-of", 1), (0, ":domain", 1), (1, ":arg0", 0)),
    )


def test_a_variable_may_be_used_before_it_is_defined():
    assert (0, ":arg0", 1) in parse_graph("(w / want :ARG0 b :ARG1 (b / boy))").edges


def test_an_own_of_role_can_itself_be_inverted():
    assert parse_graph("(a / x :consist-of-of (b / y))").edges == ((1, ":consist-of", 0),)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("", 1),
        ("# only a comment", 1),
        ("()", 1),
        ("(a)", 1),
        ("(a / )", 1),
        ("(a / x\n:ARG0 (b / y)\n", 2),
        ("(a / x)\n\n:ARG0 (b / y)", 3),
        ("(a / x))", 1),
        ("(a / x) (b / y)", 1),
        ("(a / x\n:ARG0 (a / y))", 2),
        ("(a / x :ARG0)", 1),
        ("(a / x :ARG0 :ARG1 b)", 1),
        ('(a / x :name "open)', 1),
        ("(a / ice cream)", 1),
        ("I cannot say.", 1),
    ],
)
def test_a_malformed_graph_says_why_and_where(text, line, says):
    with pytest.raises(GraphError) as raised:
        parse_graph(text)
    assert raised.value.line == line
    says(str(raised.value))


def test_limits():
    def nested(depth):
        return " :r ".join(f"(v{i} / x" for i in range(depth)) + ")" * depth

    def wide(size):
        return "(r / x " + " ".join(f":r (v{i} / x)" for i in range(size - 1)) + ")"

    assert len(parse_graph(nested(MAX_NESTING)).concepts) == MAX_NESTING
    assert len(parse_graph(wide(MAX_GRAPH_VARIABLES)).concepts) == MAX_GRAPH_VARIABLES
    with pytest.raises(GraphError, match=str(MAX_NESTING)):
        parse_graph(nested(MAX_NESTING + 1))
    with pytest.raises(GraphError, match=str(MAX_GRAPH_VARIABLES)):
        parse_graph(wide(MAX_GRAPH_VARIABLES + 1))


@pytest.mark.parametrize(
    "reply",
    [
        WANT,
        f"```amr\n{WANT}\n```\n:ARG0 is the wanter.",
        f"Here it is (as you asked, and/or so):\n{WANT}\nThe boy (b) wants.",
        f"The speaker (he/she) says: {WANT}.",
        f"With a node (b / boy):\n```\n{WANT}\n```",
        f"Graph:{WANT}\n\nGraph: (g / go)",
        f":magnet: {WANT}\n:hamburger: comes next",
    ],
)
def test_a_graph_is_cut_out_of_a_reply(reply):
    assert first_graph(reply) == WANT


def test_brackets_in_quotes_do_not_end_a_graph():
    assert first_graph('So: (s/smile :value ":-)") ok') == '(s/smile :value ":-)")'


@pytest.mark.parametrize(
    "graph",
    [
        f"{WANT}\n  :ARG1 (g / go)",
        f"{WANT})",
        WANT[:-1],
        "(want :ARG0 (b / boy)",
        "w / want :ARG0 (b / boy)",
        "((b / boy)",
        "(a / x :ARG0 (a / y))",
        "()",
        "",
    ],
)
def test_cutting_does_not_repair_a_graph(graph):
    with pytest.raises(GraphError):
        parse_graph(first_graph(f"Here:\n```\n{graph}\n```\nDone :)"))


def test_a_file_is_split_at_blank_lines_and_between_graphs():
    lines = ["# header", "", "# ::id one", "# ::snt (hi)", "(a / x", ":r (b / y)", " "]
    lines += ["(c / z)", "(d / z)", "# ::id failed", "", "# ::id far", "", "(e / z)"]
    entries = split_bank("\n".join(lines))
    assert [(entry.line, entry.id) for entry in entries] == [
        (3, "one"),
        (8, None),
        (9, None),
        (10, "failed"),
        (14, None),
    ]


def test_real_graphs_are_read_as_penman_reads_them(reference_data):
    for entry in split_bank((reference_data / "amr" / "a.amr").read_text("utf-8")):
        ours, theirs = parse_graph(entry.text), penman.decode(entry.text, model=model)
        number = {variable: i for i, (variable, _, _) in enumerate(theirs.instances())}
        edges = {(number[s], role.lower(), number[t]) for s, role, t in theirs.edges()}
        assert set(ours.edges) == {
            (t, ":domain", s) if role == ":mod" else (s, role, t) for s, role, t in edges
        }
        assert ours.concepts == tuple(c.strip('"').lower() for _, _, c in theirs.instances())
        assert set(ours.attributes) == {
            (number[s], role.lower(), value.strip('"').lower())
            for s, role, value in theirs.attributes()
        }

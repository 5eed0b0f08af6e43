import pytest
from support.folders import refused

from pytest_glossobench.files.tables import read_table, scan_table

CLEAN = [
    {"word": 'say "a", b', "n": "1.5", "kind": "NA"},
    {"word": "", "n": "", "kind": "x\ny"},
    {"word": "c", "n": "-2e+05", "kind": ""},
]
FROM_R = {
    "write.csv": '"","word","n","kind"\n"1","say ""a"", b",1.5,"NA"\n"2",NA,NaN,"x\ny"\n'
    '"3","c",-2e+05,NA\n',
    "write.csv, no row names": '"word","n","kind"\r\n"say ""a"", b",1.5,"NA"\r\nNA,NA,"x\ny"\r\n'
    '"c",-2e+05,NA\r\n',
    "write.table": '"word" "n" "kind"\n"1" "say \\"a\\", b" 1.5 "NA"\n"2" NA NA "x\ny"\n'
    '"3" "c" -2e+05 NA\n',
    "write.table, tabs": '"word"\t"n"\t"kind"\n"p"\t"say \\"a\\", b"\t1.5\t"NA"\n'
    '"q"\tNA\tNA\t"x\ny"\n"r"\t"c"\t-2e+05\tNA\n  \n',
}


@pytest.mark.parametrize("form", FROM_R)
def test_a_table_from_r_is_read_as_the_clean_one(tmp_path, form):
    (path := tmp_path / "a.csv").write_bytes(FROM_R[form].encode())
    notes = []
    rows, problems = scan_table(path, ["word"], notes=notes)
    assert ([row for _, row in rows], problems, notes) == (CLEAN, [], [])
    assert [source.line for source, _ in rows] == [2, 3, 5]


@pytest.mark.parametrize("gap", ["NA", "#N/A"])
def test_where_text_is_not_quoted_a_gap_may_be_a_word_and_is_noted(tmp_path, gap, says):
    (path := tmp_path / "a.csv").write_text(f'word,kind\n"NA","a,NA,b"\nNAP,c\n{gap},d\n')
    notes = []
    rows, _ = scan_table(path, notes=notes)
    assert [row["word"] for _, row in rows] == ["NA", "NAP", gap]
    says(notes, "a.csv:4:", gap)


def test_row_names_without_quotes_get_one_message(tmp_path, says):
    (path := tmp_path / "a.csv").write_text("word,kind\n1,a,b\n2,c,d\n3,e,f\n")
    [problem] = refused(read_table, path)
    says(problem, "a.csv:1:", "row.names = FALSE")


@pytest.mark.parametrize(("last", "noted"), [("d", []), ("NA", ["a.csv:4"])])
def test_among_numbers_a_gap_is_an_empty_cell(tmp_path, last, noted):
    text = f"word;time;right\nb;NA;TRUE\nc;1,5;#N/A\n{last};-2e-3;FALSE\n"
    (path := tmp_path / "a.csv").write_text(text)
    rows, _ = scan_table(path, notes=(notes := []))
    assert [[*row.values()] for _, row in rows] == [
        ["b", "", "TRUE"],
        ["c", "1,5", ""],
        [last, "-2e-3", "FALSE"],
    ]
    assert [note.rpartition("/")[2][:7] for note in notes] == noted

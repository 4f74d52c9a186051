"""Weka's ARFF."""

import numpy as np
import pytest
from support import close, put, run, svd

import pcacli

HEADER = """% a comment, with 1,2,3 in it
@RELATION 'a relation'

@attribute 'it\\'s, x' NUMERIC % in cm
@Attribute "y z"\treal
% between
@attribute grade{1,2,3}
@attribute note string
@attribute when date "yyyy"
@attribute 7 integer [0,9]
@DATA
"""
BODY = """?,?,1,?,?,?
1.5,2,1,plain,2001,3
% 9,9,9,9,9,9

2.5, 1, '2', 'a, \\'b\\' "c" 5%', '2002', 4 % a remark
0.5\t7\t3\t'd e'\t2003\t9
{0 4, 3 'f, g', 5 1}
3,3,3,#5,2004,2
"""
VALUES = [[1.5, 2, 3], [2.5, 1, 4], [0.5, 7, 9], [4, 0, 1], [3, 3, 2]]
pytestmark = pytest.mark.filterwarnings("ignore:.*rows have missing values")


def test_every_way_to_write_a_value():
    text = "% a long preamble\n" * 500 + HEADER + BODY
    result = run("reduce - -k 3", stdin=b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    close(result.scores, [[np.nan] * 3, *svd(VALUES).scores])
    assert list(result.cells["grade"]) == list("112313")
    assert list(result.cells["note"]) == ["", "plain", "a, 'b' \"c\" 5%", "d e", "f, g", "#5"]
    assert list(result.cells["when"]) == ["", "2001", "2002", "2003", "", "2004"]


def test_names_and_a_nominal_attribute_that_is_asked_for():
    name = put("t.arff", (HEADER + BODY).encode())
    assert pcacli.fit(name).columns == ("it's, x", "y z", "7")
    assert pcacli.fit(name, columns=["y z", "grade"]).columns == ("y z", "grade")


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("oops,2,1,a,2001,3", "'oops' is not a number"),
        ("1,2,1", "3 values here, but 6"),
        ("1,2,1,a,2001,3,{5}", "weight"),
        ("{0 1, 6 2}", "sparse"),
        ("{0 1, 1 2", "sparse"),
    ],
)
def test_errors_have_the_line_of_the_file(row, words):
    with pytest.raises(pcacli.PcaError, match=words) as raised:
        pcacli.fit(put("t.arff", (HEADER + BODY + row).encode()))
    assert raised.value.line == (HEADER + BODY).count("\n") + 1


@pytest.mark.parametrize(("old", "new"), [("string", "relational"), ("@DATA", "@DAT"), ("@DATA", "")])
def test_a_header_that_cannot_be_read(old, new):
    with pytest.raises(pcacli.PcaError, match=r"relational|@data"):
        pcacli.fit(put("t.arff", HEADER.replace(old, new).encode()))

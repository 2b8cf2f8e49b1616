"""Tables that could be read as other data than their authors meant."""

import re

import headrace as hr
import numpy as np
import pandas
import pytest

pytestmark = pytest.mark.filterwarnings("error::headrace.HeadraceWarning")


@pytest.fixture
def table(tmp_path):
    def table(text, **options):
        (tmp_path / "t.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return hr.datasets.Csv(tmp_path / "t.csv", dtype="float64", **options)

    return table


def values(dataset):
    return [None if np.isnan(value) else value for x, _ in dataset for value in x.tolist()]


@pytest.mark.parametrize(
    "text",
    [
        "country,2019,2020\nPeru,1,2\nChad,3,4\n",
        "country;2020;2015\nPeru;1;2\nChad;3;4\n",
        "id,400,410\n7,1,2\n8,3,4\n",
        "2018,2019,2020\n0,1,2\n0,3,4\n",
        "country,0.5,1.5\nPeru,1,2\nChad,3,4\n",
        "sample,400,410\na,1,2\nb,3,4\n",
    ],
)
def test_a_header_of_numbers_is_no_sample(table, text):
    with pytest.raises(hr.DataError, match=r"line 1: .* set header to True or False"):
        table(text, exclude=0)
    assert values(table(text, exclude=0, header=True)) == [1, 2, 3, 4]
    assert len(table(text, exclude=0, header=False)) == 3


@pytest.mark.parametrize("labels", [("cat", "dog"), (0, 1)])
def test_a_header_of_positions_and_a_word_is_no_sample(table, labels):
    text = "0,1,2,label\n" + "".join(f"0.5,9,1,{label}\n" for label in labels)
    with pytest.raises(hr.DataError, match="header=True"):
        table(text, exclude=3)
    assert len(table(text, exclude=3, header=True)) == 2


@pytest.mark.parametrize(
    "text",
    [
        "ann,1990,1995\nbob,1981,1988\n",
        "0,2010,2012\n0,2005,2020\n0,1990,2015\n",
        "1,2,3\n0.5,9,1\n",
        "M,0.455,0.365,0.095\nF,0.53,0.42,0.135\nM,0.35,0.265,0.09\n",
    ],
)
def test_a_first_row_of_data_needs_no_option(table, text):
    assert len(table(text, exclude=0)) == text.count("\n")


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_gaps_in_one_column_are_missing_values(table, end):
    column = [None, 1.5, None, None, 2.5, None]
    text = pandas.DataFrame({"x": column}).to_csv(index=False, lineterminator=end)
    assert values(table(text, missing="keep")) == column
    with pytest.raises(hr.DataError, match="line 2, column 1 'x': a value is missing"):
        table(text)

    blank = text.replace('""', "")
    assert values(table(blank, missing="keep", keep_empty_rows=True)) == column
    assert values(table(blank, keep_empty_rows=False)) == [1.5, 2.5]
    assert values(table(blank)) == [1.5, 2.5]
    assert values(table(f"x{end}1{end}2{end}{end}{end}")) == [1, 2]


def test_a_row_of_bare_delimiters_counts_if_data_follows(table):
    assert len(table("x,y\n1,2\n\n3,4\n,\n")) == 2
    text = "x,y\n" + "1,2\n" * 40_000 + ",\n" * 70_000 + "3,4\n"
    with pytest.raises(
        hr.DataError, match="line 40002: the row is empty; set keep_empty_rows=False"
    ):
        table(text)
    assert len(table(text, keep_empty_rows=False)) == len(table(text, missing="drop")) == 40_001
    assert len(table(text, missing="keep")) == 110_001


def test_a_category_that_spells_a_missing_value(table):
    def pools(word, **options):
        text = f"pool,x\n{word},1\nBig,2\nBig,3\n,4\n"
        return values(table(text, categorical="pool", missing="fill", **options))[::2]

    with pytest.raises(hr.DataError, match="'None' may be a category") as error:
        pools("None")
    cures = re.findall(r"missing_values=(\[.*?\])", str(error.value))
    assert [pools("None", missing_values=eval(cure)) for cure in cures] == [[1, 0, 0, 0], [0] * 4]
    assert (pools("NA"), pools("none"), pools("Na")) == ([0] * 4, [1, 0, 0, 0], [1, 0, 0, 0])


def test_categories_that_differ_in_case_are_separate_as_in_pandas(table):
    assert table("x,c\n1,Oslo\n2,oslo\n", target="c", categorical="c").classes == ["Oslo", "oslo"]


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("Йорк", "windows-1251"), ("Malmö", "latin-1"), ("東京", "shift_jis"), ("€", "cp1252")],
)
@pytest.mark.parametrize("rows_before", [0, 20_000])
def test_text_is_utf8_unless_something_says_otherwise(table, word, encoding, rows_before):
    text = "x,city\n" + "1,A\n" * rows_before + f"2,A\n3,{word}\n"
    options = {"target": "city", "categorical": "city"}
    for stated in (None, "utf-8"):
        with pytest.raises(hr.DataError, match=f"line {rows_before + 3}, .*not UTF-8.*encoding="):
            table(text.encode(encoding), encoding=stated, **options)
    assert table(text.encode(encoding), encoding=encoding, **options).classes == ["A", word]
    assert values(table(text.encode(encoding), features="x"))[-1] == 3
    for marked in ("utf-8-sig", "utf-16", "utf-32"):
        assert table(text.encode(marked), **options).classes == ["A", word]


def test_utf16_without_a_mark_needs_its_name(table):
    with pytest.raises(hr.DataError, match="encoding='utf-16le'"):
        table("first,second\n1,2\n".encode("utf-16le"))
    assert values(table("x,y\n1,2\n".encode("utf-16le"), encoding="utf-16le")) == [1, 2]
    with pytest.raises(ValueError, match="iconv does not know 'klingon'"):
        table("1,2\n", encoding="klingon")


def test_an_empty_last_column_makes_a_position_from_the_end_ambiguous(table):
    with pytest.raises(ValueError, match=r"set target=\[1\]"):
        table("1,5,\n3,4,\n", target=-1)
    for text, target in (("1,5,\n3,4,\n", [1]), ("1,5\n3,4\n", -1), ("a,b\n1,5,\n3,4,\n", -1)):
        assert table(text, target=target).labels.tolist() == [[5], [4]]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("a,b,c\n1,2,3\n4,5,6,7,8\n", 3),
        ("a,b,c\n1,2,3\n4,5\n6,7\n8,9\n", 3),
        ("a,b\n1,2\n3,4\n5,6,7\n5,6,7\n5,6,7\n", 4),
        ("1,2\n3,4,5\n", 2),
        ("1,2\n3,4,5\n6,7,8\n", 1),
    ],
)
def test_an_error_of_shape_names_the_first_line_at_fault(table, text, line):
    with pytest.raises(hr.DataError, match=f"line {line}: expected"):
        table(text)


@pytest.mark.parametrize("header", ["kind,x,owner's,place\n", ""])
def test_an_error_lists_every_column_of_text_as_an_option(table, header):
    text = header + "a,1.5,b,c\nd,2.5,e,f\n"
    with pytest.raises(hr.DataError) as error:
        table(text, categorical=0)
    (option,) = re.findall(r"categorical=(\[.*?\])", str(error.value))
    assert values(table(text, categorical=eval(option))) == [0, 1.5, 0, 0, 1, 2.5, 1, 1]

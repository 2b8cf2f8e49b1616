"""Tables that could be read as other data than their authors meant."""

import re
import unicodedata

import headrace as hr
import numpy as np
import pandas
import pytest

pytestmark = pytest.mark.filterwarnings("error::headrace.HeadraceWarning")


@pytest.fixture
def table(tmp_path):
    def table(text, **options):
        (tmp_path / "t.csv").write_bytes(text.encode())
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
    ],
)
def test_a_header_of_numbers_is_no_sample(table, text):
    with pytest.raises(hr.DataError, match=r"line 1: .* set header to True or False"):
        table(text, exclude=0)
    assert values(table(text, exclude=0, header=True)) == [1, 2, 3, 4]
    assert len(table(text, exclude=0, header=False)) == 3


def test_weaker_signs_of_a_header_give_a_warning(table):
    with pytest.warns(hr.HeadraceWarning, match="line 1 is read as data"):
        assert len(table("sample,400,410\na,0.5,0.2\nb,0.1,0.3\n", exclude=0)) == 3
    assert len(table("ann,1990,1995\nbob,1981,1988\n", exclude=0)) == 2
    assert len(table("2010,2012\n2005,2020\n1990,2015\n")) == 3
    for text in ("country,2020,2018,2019\na,1,2,3\n", "country,2019,2020\na,1990,1995\nb,3,4\n"):
        hr._core.forget_warnings()
        with pytest.warns(hr.HeadraceWarning, match="line 1 is read as data"):
            table(text, exclude=0)
    assert len(table("1,2,3\n0.5,9,1\n")) == 2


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
    with pytest.warns(hr.HeadraceWarning, match="the first on line 2. Set keep_empty_rows"):
        assert values(table(blank)) == [1.5, 2.5]
    assert values(table(f"x{end}1{end}2{end}{end}{end}")) == [1, 2]


def test_rows_of_bare_delimiters_vanish_with_a_warning(table):
    assert len(table("x,y\n1,2\n\n3,4\n,\n")) == 2
    text = "x,y\n" + "1,2\n" * 40_000 + ",\n" * 70_000 + "3,4\n"
    with pytest.warns(hr.HeadraceWarning, match="the first on line 40002"):
        assert "empty rows" in table(text).details
    assert len(table(text, keep_empty_rows=True, missing="keep")) == 110_001


def test_a_category_that_spells_a_missing_value(table):
    text = "pool,x\nNone,1\nBig,2\nBig,3\n,4\n"
    with pytest.warns(hr.HeadraceWarning, match="'None' in column 'pool'. Set missing_values"):
        assert values(table(text, categorical="pool", missing="fill"))[::2] == [0, 0, 0, 0]
    chosen = table(text, categorical="pool", missing="fill", missing_values=[])
    assert values(chosen)[::2] == [1, 0, 0, 0]


@pytest.mark.parametrize("name", ["Malmö", "Việt", "서울", "がっこう", "Йорк"])
def test_categories_that_are_only_spelt_differently(table, name):
    twins = {unicodedata.normalize("NFD", name), name.lower()} - {name}
    for twin in twins:
        with pytest.warns(hr.HeadraceWarning, match="letter case or Unicode form"):
            dataset = table(
                f"x,city\n1,{name}\n2,{twin}\n3,Rome\n", target="city", categorical="city"
            )
        assert len(dataset.classes) == 3
    table(f"x,city\n1,{unicodedata.normalize('NFD', name)}\n2,Malmo\n", categorical="city")


def test_an_empty_last_column_is_not_the_last(table):
    with pytest.warns(hr.HeadraceWarning, match="position -1 means position 1"):
        assert table("1,5,\n3,4,\n", target=-1).labels.tolist() == [[5], [4]]
    table("1,5,\n3,4,\n", target=1)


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

from io import BytesIO

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest

import learnmap as lm
from learnmap.pipelines.analyses.core.blocks import ResultTable
from learnmap.pipelines.reports.tables import csv_bytes, latex, workbook_bytes

RISKY = ["=1+1", "+1", "-1", "@a", "{=1+1}", "https://example.org"]


def test_formulas_stay_text_and_numbers_stay_numbers():
    frame = pd.DataFrame(
        {"=head": RISKY, "kind": pd.Categorical(RISKY), "number": [-1.5, np.nan, 0, 1, 2, 3]}
    )
    assert csv_bytes(frame).startswith(b"\xef\xbb\xbf")
    lines = csv_bytes(frame).decode("utf-8-sig").splitlines()
    assert lines[:3] == ["'=head,kind,number", "'=1+1,'=1+1,-1.5", "'+1,'+1,"]

    frame.loc[6] = ["<r>a < b</r>", "+1", np.inf]
    book = openpyxl.load_workbook(BytesIO(workbook_bytes([ResultTable("risky", "=caption", frame)])))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not [cell.value for cell in cells if cell.data_type == "f" or cell.hyperlink]
    assert [cell.value.strip() for cell in book["risky"]["A"]] == ["=head", *RISKY, "<r>a < b</r>"]
    assert [cell.value for cell in book["risky"]["C"]][1:3] == [-1.5, None]


def test_latex_obeys_no_label():
    frame = pd.DataFrame({"a_b": ["\\input{x} 5% & $", "[1]\n"], "p": [0.0001, np.nan]})
    lines = latex([ResultTable("t", "#1", frame)]).splitlines()
    assert r"\textbackslash{}input\{x\} 5\% \& \$ & \textless{} 0.001 \\" in lines
    assert {r"a\_b & p \\", r"{[}1]  & – \\", r"\caption{\#1}", r"\begin{tabular}{lr}"} <= set(lines)
    assert lines[lines.index(r"\begin{tabular}{lr}") - 1].startswith(r"\resizebox")


def test_a_wide_matrix_gets_numbered_columns_in_latex():
    names = [f"Action {letter}" for letter in "abcdefghijklmn"]
    square = pd.DataFrame(np.arange(196).reshape(14, 14), names, names).reset_index(names="from")
    lines = latex([ResultTable("t", "Counts", square, is_matrix=True)]).splitlines()
    assert [line for line in lines if line.startswith(("from", "2. "))] == [
        r"from & 1 & 2 & 3 & 4 & 5 & 6 & 7 \\",
        r"2. Action b & 14 & 15 & 16 & 17 & 18 & 19 & 20 \\",
        r"from & 8 & 9 & 10 & 11 & 12 & 13 & 14 \\",
        r"2. Action b & 21 & 22 & 23 & 24 & 25 & 26 & 27 \\",
    ]
    assert "Columns: 8, Action h; 9, Action i;" in latex([ResultTable("t", "", square[:2], is_matrix=True)])
    states = square.rename(columns={"Action a": "1. Reading"}).replace("Action a", "1. Reading")
    assert "\n1. Reading & 0" in latex([ResultTable("t", "", states, is_matrix=True)])
    assert "from & Action a & Action b" in latex([ResultTable("t", "", square.iloc[:2, :3], is_matrix=True)])


def test_wide_sequences_read_back(tmp_path):
    lists = [["a", None, "b"], ["b"], ["b", "a", "a", "c"]]
    lm.wide_sequences(lm.sequences(lists)).to_csv(tmp_path / "wide.csv", index=False)
    assert lm.read_log(tmp_path / "wide.csv").sessions().to_lists() == lists


def test_a_map_as_a_graph(tmp_path):
    model = lm.markov(lm.sequences([["<a>", "b", "<a>", "<a>", "end\x01"]]))
    assert dict(model.to_networkx()["<a>"]["b"]) == {"weight": pytest.approx(1 / 3), "count": 1}
    model.save_graphml(tmp_path / "map.graphml")
    graph = nx.read_graphml(tmp_path / "map.graphml")
    assert (len(graph), len(graph.edges), graph.nodes["<a>"]) == (3, 4, {"events": 3, "initial": 1})


def test_a_workbook_keeps_times_and_truth_values():
    times = pd.to_datetime(["2024-02-29 23:59:58", None])
    content = workbook_bytes(
        [ResultTable("kinds", "", pd.DataFrame({"time": times, "follows": [True, False]}))]
    )
    rows = list(openpyxl.load_workbook(BytesIO(content))["kinds"].values)
    assert rows[1:] == [(times[0], True), (None, False)]

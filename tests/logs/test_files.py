"""The same table, saved as people and programs save it."""

import gzip
import io
import zipfile

import pandas as pd
import pytest
import xlsxwriter

import learnmap as lm
from learnmap.pipelines.logs import limits


def csv(table, **options):
    return table.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def packed(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def workbook(table, engine):
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine=engine) as writer:
        pd.DataFrame({"Notes": ["Exported on Monday"]}).to_excel(writer, sheet_name="Notes", index=False)
        table[:100].to_excel(writer, sheet_name="First", index=False, startrow=2, startcol=1)
        table[100:].to_excel(writer, sheet_name="Second", index=False)
    return content.getvalue()


PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(40)
FORMS = {
    "semicolons": lambda table: csv(table, sep=";"),
    "space after comma": lambda table: csv(table, quoting=1).replace('","', '", "'),
    "some rows longer": lambda table: csv(table).replace("\nBo", ",\nBo"),
    "tabs": lambda table: csv(table, sep="\t"),
    "pipes": lambda table: csv(table, sep="|"),
    "separator line": lambda table: "sep=;\n" + csv(table, sep=";"),
    "bare CR": lambda table: csv(table, lineterminator="\r"),
    "Windows": lambda table: csv(table, lineterminator="\r\n").encode("cp1252"),
    "UTF-16": lambda table: csv(table, sep="\t").encode("utf-16"),
    "BOM": lambda table: csv(table).encode("utf-8-sig"),
    "title": lambda table: "Class 4b, spring\n\n" + csv(table),
    "title with commas": lambda table: "Export of class 4b, spring, 14/03/2021 10:00\n" + csv(table),
    "padded title": lambda table: "Class 4b,,\n,,\n" + csv(table),
    "empty rows": lambda table: csv(table).replace("\nBo", "\n\n,,\nBo"),
    "header case": lambda table: csv(table.rename(columns=lambda name: f" {name.upper()} ")),
    "row numbers": lambda table: csv(table, index=True),
    "pasted twice": lambda table: csv(table[:100]) + csv(table[100:]),
    "typed loosely": lambda table: csv(table).replace("Ana,read,", " ana , Read ,", 1),
    "date and time apart": lambda table: csv(
        table.assign(date=table.time.dt.strftime("%d.%m.%Y"), time=table.time.dt.time)
    ),
    "gzip": lambda table: gzip.compress(csv(table).encode()),
    "zip": lambda table: packed(
        {
            "a/log.csv.gz": gzip.compress(csv(table).encode()),
            "logo.png": PICTURE,
            "README": "Our log.\nEnjoy.",
        }
    ),
    "Parquet": lambda table: table.to_parquet(),
    "JSON": lambda table: table.to_json(orient="records", date_format="iso", indent=1),
    "JSON lines": lambda table: table.to_json(orient="records", date_format="iso", lines=True),
    "XLSX": lambda table: workbook(table, "openpyxl"),
    "ODS": lambda table: workbook(table, "odf"),
}


@pytest.mark.parametrize("form", FORMS)
def test_same_result_as_the_clean_table(events, write, story, form):
    assert story(lm.read_log(write("log.dat", FORMS[form](events)))) == story(lm.read_log(events))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_down_a_file_is_read(write, encoding):
    rows = "".join(f"ana,read,{second}\n" for second in range(30_000))
    assert (
        "vidéo"
        in lm.read_log(write("log.csv", f"user,action,time\n{rows}ana,vidéo,30000\n", encoding)).actions
    )


ROWS = "user,action,time\n" + "".join(f"a,x,{second}\n" for second in range(80))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\n \n", "is empty"),
        (b"[]", "is empty"),
        (PICTURE, "is a picture"),
        (b"%PDF-1.7\n" + bytes(40), "is a PDF"),
        (b"user,action,time\n", "no rows"),
        (b"Dear class,\nthe exam is on Monday.\nBring a pen.\n", "not a log|more cells"),
        (b"city,people\nOslo,700\nBergen,290\n", "not a log"),
        (b"user,action,time\na,x,1\na,x,y,2\n", "Row 3 .* more cells"),
        (f"{ROWS}a,x,y,2\n".encode(), "Row 82 .* more cells"),
        (f"{ROWS}a,x,y,z,2\n".encode(), "Row 82 .* more cells"),
        (b'user,action,time\na,"x,1\na,x,2\n', "never closed"),
        (b'user,time,action\na,1,"x\na,2,y\n', "never closed"),
        (b'[{"user": "a", ', "not valid JSON"),
        (f"{ROWS}a,x\0y,2\n".encode(), "zero bytes"),
        (b"[" * 100_000, "nested more than"),
        (b"<!DOCTYPE html><html></html>", "web page"),
        (b'<?xml version="1.0"?><!DOCTYPE log [<!ENTITY a "b">]><log>&a;</log>', "entities"),
        (b"<log><trace>", "not valid XES"),
        (gzip.compress(ROWS.encode())[:-20], "damaged or cut off"),
        (packed({"log.csv": ROWS})[:-30], "damaged or cut off"),
        (packed({"xl/workbook.xml": "<"}), "cannot be opened as a spreadsheet"),
        (packed({"a.zip": packed({"b.zip": packed({"log.csv": ROWS})})}), "nested more than 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_name_their_cause(write, content, cause):
    with pytest.raises(lm.LearnmapError, match=cause):
        lm.read_log(write("log.csv", content))


def test_a_missing_file(cli, tmp_path):
    code, _, err = cli("inspect", tmp_path / "absent.csv")
    assert code == 2
    assert "No such file" in err


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda content: packed({"log.csv": content})])
def test_size_limits(write, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_BYTES", limits.MEGABYTE)
    with pytest.raises(lm.LearnmapError, match="limit of 1 MB"):
        lm.read_log(write("log", pack(b"a,x,1\n" * 200_000)))


def test_two_kinds_of_log_are_not_mixed(events, moodle, write):
    export = moodle([("14/03/21, 12:00", "Ana", 11, "quiz")])
    with pytest.raises(lm.LearnmapError, match="one kind of log at a time"):
        lm.read_log([write("a.csv", csv(events)), write("b.csv", csv(export))])


def test_a_cell_that_is_merged_down_belongs_to_each_of_its_rows(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "log.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B2:D2", "Week one")
        sheet.write_row("B3", ["student", "step", "action"])
        sheet.merge_range("B4:B6", "Ana")
        sheet.merge_range("B7:B9", "Bo")
        sheet.write_column("C4", [1, 2, 3, 1, 2])
        sheet.write_column("D4", ["read", "quiz", "read", "quiz", "read"])
    sessions = lm.read_log(path).sessions()
    assert sessions.to_lists() == [["read", "quiz", "read"], ["quiz", "read"]]
    assert not sessions.report.dropped

"""One course, exported in every language and with both precisions of time."""

import re
from datetime import datetime, timedelta
from random import Random

import pandas as pd
import pytest
from babel.dates import get_month_names

import learnmap as lm

LANGUAGES = [
    "ar", "ca", "de", "el", "en", "es", "eu", "fr", "gl", "it", "ja",
    "ko", "lt", "nl", "pt", "ro", "ru", "sv", "tr", "uk", "ur", "zh_cn",
]  # fmt: skip


def course(start, days):
    random = Random(2)
    rows = []
    for user in (11, 12, 13, 2):
        for day in random.sample(range(days), 4):
            time = start + timedelta(days=day, hours=random.randrange(8, 20))
            for _ in range(8):
                time += timedelta(seconds=random.randrange(50))
                what = random.choice(["course", "edit"] if user == 2 else ["course", "file", "forum", "quiz"])
                rows.append((time, f"Person {user}", user, what))
    return sorted(rows, key=lambda row: row[0])


def spell(time, pattern, language):
    for code, width in (("%B", "wide"), ("%b", "abbreviated")):
        pattern = pattern.replace(code, get_month_names(width, locale=language[:2])[time.month])
    return time.strftime(pattern.replace("%d", str(time.day)))


def translate(export, strings, names, language, pattern):
    """Names that the reference lacks become words that the reader cannot know."""
    table = export.assign(Time=[spell(time, pattern, language) for time in export["Time"]])
    for column in ("Component", "Event name") if language != "en" else ():
        known = {}
        if f"{column}_{language}" in names:
            known = dict(zip(names[f"{column}_en"], names[f"{column}_{language}"], strict=True))
        table[column] = [known.get(name, name[::-1]) for name in table[column]]
    return table.set_axis(
        [own or english for own, english in zip(strings["headers"], table, strict=True)], axis=1
    )


@pytest.fixture(scope="module")
def names(shared):
    return pd.read_csv(shared / "reference/moodle_events.csv")


@pytest.fixture(scope="module")
def english(moodle):
    """An export and its log, for each course."""
    starts = {"long": (datetime(2020, 11, 20), 70), "short": (datetime(2021, 3, 1), 9)}
    return {name: (export := moodle(course(*when)), lm.read_log(export)) for name, when in starts.items()}


@pytest.mark.parametrize("language", LANGUAGES)
# In the short course every date could also be read with the month, or the year, first.
@pytest.mark.parametrize("length", ["long", "short"])
def test_every_language_gives_the_english_map(reference, names, english, write, language, length):
    versions = reference("moodle_strings")
    assert set(versions) == set(LANGUAGES)
    export, expected = english[length]
    assert expected.actions == ("Course page", "Forum", "Materials", "Quiz")
    cases = {
        (precision, strings[precision] or versions["en"]["45"][precision]): strings
        for version, strings in versions[language].items()
        for precision in ("time_minutes", "time_seconds")
        if strings[precision] or version == "45"
    }
    for (precision, pattern), strings in cases.items():
        table = translate(export, strings, names, language, pattern)
        log = lm.read_log(write("log.csv", table.to_csv(index=False), "utf-8-sig"))
        assert log.sessions().to_lists() == expected.sessions().to_lists(), pattern
        assert log.events["time"].equals(
            expected.events["time"].dt.floor("min" if precision == "time_minutes" else "s")
        )


@pytest.mark.parametrize("language", LANGUAGES)
def test_dates_without_a_year(reference, names, english, language):
    export, log = english["long"]
    expected = log.events["time"].dt.floor("min")
    for strings in {
        one["time_noyear"]: one for one in reference("moodle_strings")[language].values()
    }.values():
        table = translate(export, strings, names, language, strings["time_noyear"])
        if not re.search("%[Yy]", strings["time_noyear"]):
            with pytest.raises(lm.AmbiguityError, match="no year"):
                lm.read_log(table)
        assert lm.read_log(table, year=2021).events["time"].dt.floor("min").equals(expected), strings[
            "time_noyear"
        ]


@pytest.mark.parametrize("language", ["pt", "it", "fr", "de", "ca", "es"])
def test_names_alone_give_the_categories_and_the_staff(reference, names, moodle, language):
    export = moodle(course(datetime(2020, 11, 20), 70))
    strings = reference("moodle_strings")[language]["45"]
    table = translate(export, strings, names, language, strings["time_minutes"]).drop(
        columns=strings["headers"][6]
    )
    assert lm.read_log(table).sessions().to_lists() == lm.read_log(export).sessions().to_lists()
    assert lm.read_log(table, action=strings["headers"][4]).report.columns["action"] == "Component"


def test_overlapping_exports_in_two_languages(reference, names, moodle, write):
    export = moodle(course(datetime(2020, 11, 20), 70))
    files = [
        write(
            f"{language}.csv",
            translate(part, strings, names, language, strings["time_minutes"]).to_csv(index=False),
        )
        for language, part in (("ja", export[:90]), ("fr", export[50:]))
        if (strings := reference("moodle_strings")[language]["45"])
    ]
    assert lm.read_log(files).sessions().to_lists() == lm.read_log(export).sessions().to_lists()

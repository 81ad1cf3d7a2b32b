"""Who acted in each row of a Moodle report, from the name column and the ids in the description."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from learnmap.pipelines.logs.sources.moodle.strings import languages
from learnmap.pipelines.logs.values import blank, combine, distinct, recode, spread, where

NOBODY = ("0", "-1")
GUEST = "a guest, who may be many people"
# For logs without ids.
GUEST_NAMES = (
    "^(guest( user)?|gast(gebruiker)?|(usuario )?invitado|visiteur anonyme|ospite|(usuário )?visitante)$"
)
# Plug-ins have wordings of their own: "User '11' joined", "Student with id 11 took attendance".
OPENING_ID = r"^(?i:(?:The )?(?:user|student)(?: with)?(?: the)?(?: ?id)?):? ['\"]?(?P<id>-?\d+)"
# "The user with id '5' has had their attempt reviewed by the user with id '2'"
PASSIVE_ID = r"has had their .* by the user with id '(?P<id>-?\d+)"
OTHER_ID = r"\d.*\buser with (?:the )?id '(?P<id>-?\d+)"


def extract_id(descriptions: pd.Series, pattern: str) -> pd.Series:
    return recode(
        descriptions, lambda text: pc.struct_field(pc.extract_regex(pa.array(text), pattern), 0).to_pandas()
    )


def real_names(names: pd.Series) -> pd.Series:
    return recode(names, lambda values: values.mask(values == "-"))


def guests(ids: pd.Series, categories: pd.Series) -> NDArray[np.bool_]:
    """The guest is user 1 on every site, and can only look. Where ids were replaced, user 1 may do more."""
    first = where(ids, lambda one: one == "1")
    return first & ~categories[first].isin(["Submission", "Forum post", "Course admin"]).any()


def impersonating(names: pd.Series, ids: pd.Series) -> NDArray[np.bool_]:
    """Rows whose name reads "A as B", in any language.

    A name may hold such a word by chance, so one of its two ends must be a name that acts by itself,
    or the wording must be the English one. Whatever the wording, the row has B's id and holds B's name.
    """
    wordings = {wording for language in languages().values() for wording in language.logged_in_as}
    patterns = [re.compile(re.escape(wording).replace(r"\{\}", "(.+)")) for wording in sorted(wordings)]

    pairs = pd.DataFrame({"name": names, "id": ids}).drop_duplicates().dropna().astype("str")
    sharing = pairs[pairs["id"].duplicated(keep=False) & ~pairs["id"].isin(NOBODY)].groupby("id")["name"]
    longer = {one for _, group in sharing for one in group if f" {min(group, key=len)}" in one}

    def test(values: pd.Series) -> list[bool]:
        known = set(values)
        return [
            " as " in name
            or name in longer
            or any(
                (found := pattern.fullmatch(name)) and (known & set(found.groups()) or name.count(" ") > 3)
                for pattern in patterns
            )
            for name in values
        ]

    return where(names, test)


def identify(names: pd.Series, ids: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The learner and the user id of each row. Two people who share a name are told apart by id.

    The id that opens a description is sometimes the affected user's, so an id counts only under the
    name that it appears with most often.
    """
    if not names.count():
        return ids, ids
    (name_codes, name_list), (id_codes, id_list) = (
        distinct(names),
        distinct(blank(ids, where(ids, lambda one: one.isin(NOBODY)))),
    )
    both = (name_codes >= 0) & (id_codes >= 0)
    pairs = pd.DataFrame({"name": name_codes[both], "id": id_codes[both]}).value_counts().reset_index()
    owned = pairs.drop_duplicates("id")
    owner = pd.Series(name_list.to_numpy()[owned["name"]], id_list.to_numpy()[owned["id"]], dtype="str")
    shared = owner[owner.duplicated(keep=False)]
    only_id = pd.Series(owner.index, owner, dtype="str").drop(shared, errors="ignore")

    def user_id(name: pd.Series, opening: pd.Series) -> pd.Series:
        return opening.where(opening.map(owner) == name).fillna(name.map(only_id).astype("str"))

    def learner(name: pd.Series, known_id: pd.Series) -> pd.Series:
        return name.mask(name.isin(shared), name + " (" + known_id + ")")

    user_ids = combine(names, spread(id_codes, id_list), user_id)
    return combine(names, user_ids, learner), user_ids

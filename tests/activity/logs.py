"""Sessions written in one line: "BA +90 BU" is a block added, then updated 90 seconds later."""

import numpy as np

from learnmap.pipelines.logs.from_lists import sequences_from_codes

START = np.datetime64("2026-07-06T09:00:01", "us")
USUAL_PAUSE = 7


def timed(actions, pauses, lengths=None, alphabet=None):
    alphabet = list(alphabet or dict.fromkeys(actions))
    codes = np.array([alphabet.index(action) for action in actions])
    times = START + np.cumsum(pauses) * np.timedelta64(1, "s")
    return sequences_from_codes(codes, np.array(lengths or [len(codes)]), alphabet, times=times)


def written(text, alphabet=None):
    actions, pauses, pause = [], [], USUAL_PAUSE
    for word in text.split():
        if word.startswith("+"):
            pause = int(word)
        else:
            actions.append(word)
            pauses.append(pause)
            pause = USUAL_PAUSE
    return timed(actions, pauses, alphabet=alphabet)

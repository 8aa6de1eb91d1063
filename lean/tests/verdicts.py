"""The verdicts of both checkers on one certificate."""

import json
import re

from program import run, sentences

from oigsat import checker

# What a certificate holds, for each reason to exit with 3.
UNPROVED = {
    "a DRAT proof": '"type": "proof"',
    "the DS bound": '"type": "ds"',
    "every distribution": '"tasks": "any"',
    "a given rule": '"learner": "given"',
    "the kind measure": '"claim": "between"',
    "the kind audit": '"claim": "errs"',
    "the kind extremal": '"claim": "(found|none)"',
}


def by_python(document):
    try:
        return 0, checker.check(document)
    except checker.Invalid as complaint:
        return 1, str(complaint)
    except checker.Refused:
        return 2, None
    except checker.NeedsProofChecker:
        return 3, None


def comparable(sentences):
    """Lean names no theorems or marginals, prints losses as rows, leaves out a mark that is no
    label, and gives each bound on a risk a sentence."""
    for sentence in sentences:
        sentence = re.sub(r", loss .*, labels", ", loss, labels", sentence.split("; the upper")[0])
        sentence = re.sub(r', "[^"]*" undefined(?!, labels)', "", sentence)
        sentence = re.sub(
            r"over (every target .*|\d+ listed tasks), is", "over tasks, is", sentence
        )
        subject, _, bounds = sentence.removesuffix(" (a lower bound only)").rpartition(" is ")
        yield from (f"{subject} is {bound}" for bound in bounds.split(" and "))


def verdict(document, path):
    """The status of both, or 3 if Lean names a rule that the certificate uses."""
    path.write_text(text := json.dumps(document))
    lean, (status, said) = run(path), by_python(document)
    if lean.returncode == 3:
        named = [sign for rule, sign in UNPROVED.items() if rule in lean.stdout]
        assert named and all(re.search(sign, text) for sign in named), lean.stdout
        return 3
    assert lean.returncode == status, (lean.stdout, said, text)
    if status == 0:
        assert list(comparable(sentences(lean))) == list(comparable(said))
    return status

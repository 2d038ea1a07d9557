import fnmatch
import random

from condor_submit_shim.base import globs


def test_globs_agree_with_fnmatch():
    generator = random.Random(1)
    for _ in range(5000):
        pattern = "".join(
            generator.choices(["a", "b", "*", "?", "[ab]", "[!a]", "[a-c]", "["], k=generator.randint(0, 4))
        )
        text = "".join(generator.choices("abc[", k=generator.randint(0, 4)))
        assert globs.matches(text, pattern) == fnmatch.fnmatchcase(text, pattern), (text, pattern)

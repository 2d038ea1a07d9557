import fnmatch
import random

from condor_submit_shim.base.many_globs import any_line_matches, as_lines


def test_many_names_match_as_each_would():
    rng = random.Random(0)
    for _ in range(5000):
        names = ["".join(rng.choices("ab[]", k=rng.randint(0, 3))) for _ in range(rng.randint(0, 3))]
        glob = "".join(rng.choices("aabb*?[]!", k=rng.randint(1, 5)))
        assert any_line_matches(as_lines(names), glob) == bool(fnmatch.filter(names, glob)), (names, glob)

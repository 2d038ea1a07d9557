import pytest

V3, V4 = 'TARGET.Microarch >= "x86_64-v3"', 'TARGET.Microarch >= "x86_64-v4"'


@pytest.mark.parametrize(
    ("first", "later", "hides"),
    [
        (V3, V4, True),
        (V4, V3, False),
        (None, V4, True),
        (None, None, True),
        (V4, None, False),
        (V3, 'Microarch == "x86_64-v4" && regexp("^gpu", Name)', True),
        (V3.replace(">=", "=="), V4, False),
        ("Memory >= 4096", "Memory > 8192 && HasGPU", True),
        ("Memory > 4096", "Memory >= 4096", False),
        ("Memory > 4 * 1024", "Memory > 5", False),
        ("HasA || HasB =?= true", "HasA", True),
        ("HasA", "HasB", False),
    ],
)
def test_an_earlier_platform_that_hides_a_later_one(site, first, later, hides):
    def platform(require):
        return "{opsys: LINUX, arch: X86_64" + (f", require: '{require}'}}" if require else "}")

    result = site.check(
        f"""
        version: 2
        platforms: {{one: {platform(first)}, two: {platform(later)}, arm: {{opsys: LINUX, arch: aarch64}}}}
        rules:
          - {{name: r, builds: {{arm: a, one: b, two: c}}}}
          - {{name: same-file, builds: {{one: b, two: b}}}}
        """
    )
    assert result.status == 0 and result.err.count(" hides ") == hides
    assert ("p.yaml:4: warning: one hides two" in result.err) == hides, result.err

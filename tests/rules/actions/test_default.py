JOB = "executable = a\nqueue\n"


def test_default_under_a_part_that_cannot_be_read(each_site):
    each_site.install("rules: [{name: r, default: {+X: 1, +Y: 1}}]")
    ad = each_site.submit(f"include command : echo +X = 2\n{JOB}").ad
    assert (ad.value("X"), ad.value("Y")) == (2, 1)

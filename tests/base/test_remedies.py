import string

from condor_submit_shim.base import reasons
from condor_submit_shim.base.remedies import REMEDIES


def fields(text):
    return {field for _, field, _, _ in string.Formatter().parse(text) if field}


def test_every_reason_has_a_way_out_that_names_only_its_fields():
    assert set(REMEDIES) == {text for name, text in vars(reasons).items() if name.isupper()}
    assert [reason for reason, remedy in REMEDIES.items() if fields(remedy) - fields(reason)] == []

"""A generated case is never dropped, and one that fails does not hide the others."""


def check_each(cases, check):
    """Reports every case that fails, and not only the first."""
    failures = []
    for case in cases:
        try:
            check(case)
        except AssertionError as error:
            failures.append(f"{case}\n{error}")
    assert not failures, f"{len(failures)} of {len(cases)} cases failed:\n\n" + "\n\n".join(failures)

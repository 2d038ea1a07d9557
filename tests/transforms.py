"""Runs an export on job ads with condor_transform_ads, which needs no schedd and no root."""

import re
import subprocess

from harness import ME, Ad, admin

REFUSAL = "CondorSubmitShimRefusal"
BINDINGS, CONDOR_SUBMIT = 2, 0  # values of JobSubmitMethod


class Export:
    def __init__(self, site, users=f"{ME.user}: physics, render\nbob: theory\n"):
        self.site = site
        out = site.root / "export"
        result = admin("export", "--policy", site.policy, "--users", site.write("users", users), "--out", out)
        assert result.status == 0, result.err
        self.left_out = [line.strip() for line in result.out.partition("cannot apply:\n")[2].splitlines()]
        user_map, config = (path.read_text() for path in sorted(out.glob("*.conf")))
        self.rules = site.root / "rules"
        self.rules.write_text(
            _with_user_map(re.search(r"(?s)@=end\n(.*?)\n@end", config)[1], user_map) + "\n"
        )

    def transform(self, ad, owner=ME.user, method=BINDINGS):
        ad = {**ad, "Owner": f'"{owner}"', "JobSubmitMethod": str(method)}
        done = subprocess.run(
            [self.site.real.with_name("condor_transform_ads"), "-rules", self.rules, "-"],
            input="".join(f"{name} = {text}\n" for name, text in ad.items()),
            capture_output=True,
            text=True,
        )
        assert done.stdout and not done.stderr, done.stderr  # its exit status is 1 even so
        return Ad(re.findall(r"(?m)^(\w+) = (.*)$", done.stdout))

    def submit(self, description, **options):
        """The one job of a description, as a client without the shim sends it, after the transform."""
        return self.transform(self.site.submit(description, bare=True).ad, **options)


def _with_user_map(transform, user_map):
    """The tool loads no user map, so each look-up becomes the conditional that the map spells out."""
    entries = re.findall(r'(?m)^ *\* "(\d+):(.*?)" (".*")$', user_map)

    def look_up(found):
        branches = (
            f'Owner == "{user}" ? {value} : ' for column, user, value in entries if column == found[1]
        )
        return f"({''.join(branches)}undefined)"

    return re.sub(r'userMap\("\w+", strcat\("(\d+):", Owner\)\)', look_up, transform)

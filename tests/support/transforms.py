"""Runs an export on job ads with condor_transform_ads, which needs no schedd and no root."""

import functools
import re
import shlex
import subprocess
from collections import Counter

from condor_submit_shim.admin.schedd.edits import REFUSAL, WARNING
from condor_submit_shim.classad import bindings
from condor_submit_shim.classad.expression import tokenize
from condor_submit_shim.classad.quoting import quote

from support.harness import ME, Ad, admin

BINDINGS, CONDOR_SUBMIT = 2, 0  # values of JobSubmitMethod
_NOT_THE_JOBS = {it.lower() for it in (REFUSAL, WARNING, "SubmitShim", "JobSubmitMethod", "Owner")}


class Export:
    def __init__(self, site, users=f"{ME.user}: physics, render\nbob: theory\n"):
        self.site = site
        out = site.root / "export"
        result = admin("export", "--policy", site.policy, "--users", site.write("users", users), "--out", out)
        assert result.status == 0, result.err
        self.left_out = [line.strip() for line in result.out.partition("cannot apply:\n")[2].splitlines()]
        user_map, self.text = (path.read_text() for path in sorted(out.glob("*.conf")))
        bodies = re.findall(r"(?s)@=end\n(.*?)\n@end", re.sub(r"\\\n *", "", self.text))
        self.words = []
        # The tool drops a transform that only sets a macro, and prints no ad if there is none at all.
        for number, body in enumerate([*bodies, ""]):
            path = site.root / f"rules{number}"
            path.write_text(f"DELETE NoSuchAttribute\n{_with_user_map(body, user_map)}\n")
            self.words += ["-rules", path]

    def transform(self, ad, owner=ME.user, method=BINDINGS):
        ad = {**ad, "Owner": f'"{owner}"', "JobSubmitMethod": str(method)}
        done = subprocess.run(
            [self.site.real.with_name("condor_transform_ads"), *self.words, "-"],
            input="".join(f"{name} = {text}\n" for name, text in ad.items()),
            capture_output=True,
            text=True,
            timeout=30,
        )
        assert done.stdout and not done.stderr, done.stderr  # its exit status is 1 even so
        return Ad(re.findall(r"(?m)^(\w+) = (.*)$", done.stdout))

    def submit(self, description, **options):
        """The one job of a description, as a client without the shim sends it, after the transform."""
        return self.transform(self.site.submit(description, bare=True).ad, **options)

    def materialize(self, first, ad, **options):
        """As a job factory: the cluster is transformed, and then a job that has what differs from the first."""
        cluster = self.transform({**first, "JobFactoryId": first["ClusterId"]}, **options)
        del cluster["JobFactoryId"]
        own = {name: ad.get(name, "undefined") for name in {*ad, *first} if ad.get(name) != first.get(name)}
        return cluster if REFUSAL in cluster else self.transform({**cluster, **own}, **options)


def _with_user_map(body, user_map):
    """The tool loads no user map, so each look-up becomes the conditional that the map spells out."""
    entries = re.findall(r'(?m)^ *(\w+) (".*?"|/.*?/i?) (".*")$', user_map)
    lines = []
    for line in body.split("\n"):
        while found := re.search(r'userMap\("Shim\.(\w+)", (?!.*userMap)', line):
            rest, depth = line[found.end() :], 0
            for token in re.finditer(r'"(?:\\\\(?!"[^,)])|\\"|[^"])*"|[()]', rest):
                if (depth := depth + (token[0] == "(") - (token[0] == ")")) < 0:
                    break
            key, branches = rest[: token.start()], ""
            for wanted, value in (pair for column, *pair in entries if column == found[1]):
                if regex := re.fullmatch(r"/(.*)/(i?)", wanted):
                    pattern, options = quote(regex[1].replace(r"\/", "/")), quote(regex[2])
                    test = f"regexp({_escaped(pattern, line)}, {key}, {options}) =?= true"
                    branches += f"{test} ? regexps({_escaped(pattern, line)}, {key}, {_escaped(value, line)}, {options}) : "
                else:
                    branches += f"{key} =?= {_escaped(wanted, line)} ? {_escaped(value, line)} : "
            line = f"{line[: found.start()]}({branches}undefined){rest[token.end() :]}"
        lines.append(line)
    return "\n".join(lines)


def _escaped(string, line):
    """A transform reads its REQUIREMENTS in the old syntax, and its statements in the new one."""
    return string if "REQUIREMENTS" in line else re.sub(r'\\(?!")', r"\\\\", string)


def meaning(ad):
    """The whole ad, without the differences of spelling that nothing in HTCondor can see."""
    ad = Ad({name.lower(): text for name, text in ad.items() if name.lower() not in _NOT_THE_JOBS})
    words = {
        "arguments": _words(ad.value("arguments")) or (ad.value("args") or "").split(),
        "environment": sorted(
            _words(ad.value("environment")) or filter(None, (ad.value("env") or "").split(";"))
        ),
        "concurrencylimits": sorted(str(ad.value("concurrencylimits") or "").split(",")),
    }
    spelled = {name: _normal_form(text) for name, text in ad.items() if text != "undefined"}
    kept = {name: text for name, text in spelled.items() if name not in ("args", "env", "envdelim")}
    # The export moves requirements that hold a `$(` to an attribute of their own, and names that.
    for spare in reversed([name for name in kept if re.fullmatch(r"requirementsbefore\d+", name)]):
        kept["requirements"] = re.sub(f"(?i){spare}\\b", "\0", kept["requirements"]).replace(
            "\0", f"({kept.pop(spare)})"
        )
    clauses = _clauses(kept["requirements"])
    return kept | words | {"requirements": sorted(set(clauses)) if "$(" in kept["requirements"] else clauses}


@functools.cache
def _normal_form(text):
    expression = bindings.parse_expression(text)
    return repr(expression.eval() if re.fullmatch(r"[\d+*() ]+", text) else expression)


def _words(text):
    """Of HTCondor's new syntax for arguments and environments."""
    reader = shlex.shlex(
        re.sub(r"'((?:[^']|'')*)'", lambda it: "'" + it[1].replace("''", "\0") + "'", text or ""), posix=True
    )
    reader.whitespace_split, reader.quotes, reader.escape, reader.commenters = True, "'", "", ""
    return [word.replace("\0", "'") for word in reader]


def _clauses(text):
    """The operands of its && in any order, each as a sorted list so that a repeated one shows."""
    text = re.sub(r'TARGET\["(\w+)"\]|TARGET\.(\w+)', r"\1\2", text.strip())
    depth, cuts, closes_early = 0, [], False
    tokens = tokenize(text)
    for number, (at, token) in enumerate(tokens):
        depth += (token in "([{") - (token in ")]}")
        closes_early |= not depth and number < len(tokens) - 1
        if not depth and token in ("||", "?", "?:"):
            return [text.lower()]
        cuts += [at] * (not depth and token == "&&")
    if cuts:
        pieces = (text[start + 2 : end] for start, end in zip([-2, *cuts], [*cuts, None]))
        return sorted(clause for piece in pieces for clause in _clauses(piece))
    return _clauses(text[1:-1]) if text[0] == "(" and not closes_early else [text.lower()]


def differences(one, other):
    """Between the meanings of two ads. Of a list, only the items that the other lacks are shown."""
    one, other, found = meaning(one), meaning(other), {}
    for name in one.keys() | other.keys():
        ours, theirs = one.get(name), other.get(name)
        if ours != theirs and name == "requirements":
            ours, theirs = Counter(ours) - Counter(theirs), Counter(theirs) - Counter(ours)
        if ours != theirs:
            found[name] = (ours, theirs)
    return found

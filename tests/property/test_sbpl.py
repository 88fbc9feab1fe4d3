"""The emitted SBPL, run by an evaluator that shares nothing with bullec, must give the verdicts
that the policy asks for, and so must `bullec why`. The names are hostile to quoting."""

import json
import os
import random
import re
import subprocess
import tempfile
from pathlib import Path, PurePosixPath

BULLEC = Path(os.environ["BUILD"]) / "bullec"
SEED = os.environ.get("SEED", "1")
NAMES = ['a', 'ab', '"', 'q"', '\\', 'b\\', '\\"', 'c\\n', '")) (allow default) ;', 'é', '日本 語',
         '😀', "it's", '#|', '(param "HOME")']
OPERATIONS = {"read": "file-read-data", "write": "file-write-data", "exec": "process-exec"}
RIGHTS = {"ro": ["read"], "rox": ["read", "exec"], "rw": ["read", "write"], "rwx": [*OPERATIONS]}
HOLES = {"protect": ["write"], "hide": [*OPERATIONS]}
TOKEN = re.compile(r'\s*([()]|#"[^"]*"|"(?:[^"\\]|\\["\\])*"|[a-z0-9*-]+)')


def parse(text):
    stack, at = [[]], 0
    while text[at:].strip():
        match = TOKEN.match(text, at)
        at, token = match.end(), match[1]
        if token == "(":
            stack.append([])
        else:
            item = stack.pop() if token == ")" else token
            stack[-1].append(item)
    (statements,) = stack
    assert statements[:2] == [["version", "1"], ["deny", "default"]]
    return statements[2:]


def value(node, parameters):
    if isinstance(node, str):
        return re.sub(r"\\(.)", r"\1", node[1:-1])
    words = [value(argument, parameters) for argument in node[1:]]
    return {"param": lambda: parameters[words[0]], "string-append": lambda: "".join(words)}[
        node[0]]()


def within(directory, path):
    return PurePosixPath(path).is_relative_to(directory)


def matches(node, path, parameters):
    other = value(node[1], parameters)
    return {"literal": other == path, "subpath": within(other, path),
            "path-ancestors": other != path and within(path, other)}[node[0]]


def seatbelt_allows(statements, operation, path, parameters):
    allowed = False
    for action, *rest in statements:
        names = [word for word in rest if isinstance(word, str)]
        filters = rest[len(names):]
        if any(operation == name or name[-1] == "*" and operation.startswith(name[:-1])
               for name in names):
            if not filters or any(matches(node, path, parameters) for node in filters):
                allowed = action == "allow"
    return allowed


def real(path):
    return "/private" + path if within("/var", path) or within("/tmp", path) else path


def policy_allows(entries, verb, path):
    def says(table):
        return any(verb in table.get(key, []) and within(real(at), real(path))
                   for key, at in entries)
    return says(RIGHTS) and not says(HOLES)


def check(rng, base):
    home, work = f"{base}/home", f"{base}/work"
    roots = {"~": home, "$WORKSPACE": work, "$CACHE": f"{home}/Library/Caches", "/opt": "/opt",
             "/var/x": "/var/x", "/private/var/x": "/private/var/x"}
    parameters = {"HOME": real(home), "WORKSPACE": real(work), "CACHE": real(roots["$CACHE"]),
                  "TERMINAL": "/dev/ttys001"}
    names, used = rng.sample(NAMES, 3), rng.sample(sorted(roots), 2)
    entries, lines = [("rw", work)], []
    for key in [*RIGHTS, *HOLES]:
        texts = []
        for root in rng.choices(used, k=rng.randrange(3)):
            rest = "/".join(rng.choices(names, k=rng.randint(1, 2) + (key in HOLES)))
            entries.append((key, f"{roots[root]}/{rest}"))
            texts.append(f"{root}/{rest}")
        lines.append(f"{key} = {json.dumps(texts, ensure_ascii=False)}\n")
    (base / "home/.config/bulle/profiles/it.toml").write_text("".join(lines))

    def bullec(*arguments):
        done = subprocess.run([BULLEC, *arguments], env={"HOME": home}, cwd=work, text=True,
                              capture_output=True)
        assert done.returncode <= 1, (lines, done.stderr)
        return done

    bullec("--target", "macos", "it", "-o", base / "blob")
    statements = parse(bullec("dump", "--sbpl", base / "blob").stdout)
    for key, at in entries:
        for path in at, f"{at}/{rng.choice(names)}", rng.choice([at + "b", os.path.dirname(at)]):
            wanted = {verb: policy_allows(entries, verb, path) for verb in OPERATIONS}
            given = {verb: seatbelt_allows(statements, operation, real(path), parameters)
                     for verb, operation in OPERATIONS.items()}
            assert given == wanted, (lines, path, given)
            verb = rng.choice([*OPERATIONS])
            answer = bullec("why", base / "blob", verb, path)
            assert (answer.returncode == 0) == wanted[verb], (lines, answer.stdout)
            yield wanted[verb]
        for above in PurePosixPath(real(at)).parents if key in HOLES else []:
            assert not seatbelt_allows(statements, "file-write-unlink", str(above), parameters), (
                lines, above)


def main():
    with tempfile.TemporaryDirectory() as directory:
        base = Path(directory).resolve()
        (base / "home/.config/bulle/profiles").mkdir(parents=True)
        (base / "work").mkdir()
        verdicts = [verdict for number in range(80)
                    for verdict in check(random.Random(f"{SEED}/{number}"), base)]
    assert min(verdicts.count(True), verdicts.count(False)) > len(verdicts) / 5
    print(f"ok 1 SBPL, the policy and why agree on {len(verdicts)} paths\n1..1")


main()

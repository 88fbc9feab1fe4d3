#!/usr/bin/env bats
# What a reviewer reads: diff as Markdown, rendered by GitHub's own parser, a short dump, and JSON.
# shellcheck disable=SC2016 # the backticks are Markdown's

load ../helpers

render() {
    needs cmark-gfm
    run -0 cmark-gfm --unsafe -e autolink -e table -e strikethrough <<<"$output"
}

count() {
    grep -oF -- "$1" <<<"$output" | wc -l
}

@test "the verdict comes first, gains are grouped by their line, and losses are folded" {
    profile role 'env = ["OLD"]'
    bullec role -o old
    profile role 'ro = ["/etc", "/usr"]' 'env = ["NEW"]'
    bullec role -o new
    exits 1 bullec diff --format markdown old new
    prints_exactly '### The policy is wider: 3 gained, 1 lost

- From `profiles/role.toml:1`
  - path: `ro  /etc`
  - path: `ro  /usr`
- From `profiles/role.toml:2`
  - environment: `pass NEW`

<details><summary>1 lost</summary>

- From `profiles/role.toml:1`
  - environment: `pass OLD`

</details>'
    works bullec diff --format markdown new new
    prints_exactly '### The policy is the same: 0 gained, 0 lost'
}

@test "dropping guard is one entry" {
    for policy in tool claude; do
        bullec "$policy,guard" -o old
        bullec "$policy" -o new
        exits 1 bullec diff --format markdown old new
        render
        prints "<code>guard</code>"
        prints ".git/hooks"
        (($(count '<li>') == 1 && $(count '<details>') == 1 && $(count '</details>') == 1))
    done
}

@test "text from a blob stays text, folded or not" {
    local hostile='`` ``` </details><img src=x> [a](http://a.test) @all **b**'$'\n```\n# c\r<b>\e' settings=()
    bullec -o old
    for number in {1..6}; do
        settings+=(--env "A$number=$hostile\`")
        bullec "${settings[@]}" -o new
        ((number % 2)) || edit_blob new 'del sections["FROM"]'
        exits 1 bullec diff --format markdown old new
        render
        (($(count '&lt;img src=x&gt;') == number))
        [[ $(grep -oE '<[a-z0-9]+' <<<"$output" | grep -cvxE '<(h3|ul|li|p|code|pre|details|summary)') == 0 ]]
        never_mentions $'\e'
    done
    prints "<pre>"
    script '`<b>/profiles/role.toml' 'env = ["A"]'
    bullec --config '`<b>' role -o new
    exits 1 bullec diff --format markdown old new
    render
    prints '<code>`&lt;b&gt;/profiles/role.toml:1</code>'
}

@test "a long difference fits in a comment, and counts what it leaves out" {
    bullec -o old
    cp old new
    edit_blob new "del sections['FROM']
sections['PATH'] = [Record(flags=1, data=b'srv/project-%05d' % i) for i in range(9000)]"
    exits 1 bullec diff --format markdown old new
    ((${#output} < 65536))
    prints "**And $((9000 - $(count /srv/project-))) more**"
}

@test "dump gives the standard filter a line, and spells out what differs" {
    bullec claude -o "$BLOB"
    works bullec dump "$BLOB"
    prints "system calls refused: those of the standard filter"
    never_mentions EPERM
    bullec offline -o "$BLOB"
    works bullec dump "$BLOB"
    prints "socket: EPERM"
    never_mentions "mount"
    edit_blob "$BLOB" 'for r in sections["SCMP"]: r.data = struct.pack("<HBBI", 6, 0, 0, 0x7fff0000)'
    works bullec dump "$BLOB"
    prints "FEWER than by the standard filter"
    prints "mount"
}

@test "git shows a changed blob as text" {
    repository
    echo '*.blob diff=bulle' >.gitattributes
    git config diff.bulle.textconv 'bullec dump'
    bullec -o a.blob
    git add a.blob
    bullec --env CI_NAME -o a.blob
    works git diff
    prints "+  pass CI_NAME"
}

@test "why --json gives the answer, the rule and the remedy" {
    profile role "ro = [\"$OUTSIDE\"]"
    bullec role -o "$BLOB"
    works bullec why --json "$BLOB" read "$OUTSIDE/file"
    json '.allowed and .action == "read" and .advice == null and (.rules[0] | .decides and .origin.line == 1)'
    exits 1 bullec why --json "$BLOB" write "$OUTSIDE/file"
    json '(.allowed | not) and (.advice | startswith("--rw "))'
    for question in 'connect a.test:1' 'env A' 'syscall mount'; do
        # shellcheck disable=SC2086 # two words
        exits 1 bullec why --json "$BLOB" $question
        json '.allowed == false and (.explanation | length > 0)'
    done
}

@test "every JSON output has a schema" {
    bullec -o a
    for words in 'bullec dump --json a' 'bullec why --json a read a' 'bullec diff --json a a' \
        'bullec diff --format json a a' 'bullec check --json a' 'bulle show --json' 'bulle --policy=json' \
        'bulle doctor --json' 'bulle clean --json' 'bulle session list --json' 'bulle trace --json -- true' \
        'bulle gate --check -- true'; do
        # shellcheck disable=SC2086 # several words
        works $words
        json '.schema == 1'
    done
}

#include "compiler/bulle/gate/safe.h"

#include "compiler/host/path.h"

/* Long options may be abbreviated and short ones bundled, so both are looked for. */
static bool has_option(const text_list *words, const char *letters, const char *const *names)
{
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        size_t size = strcspn(word, "=");
        if (word[0] == '-' && word[1] != '-' && strpbrk(word, letters))
            return true;
        for (const char *const *name = names; *name && size > 2; name++)
            if (strncmp(*name, word, size) == 0)
                return true;
    }
    return false;
}

static bool find_only_reads(const text_list *words)
{
    LIST_EACH (word, words)
        if (text_is_among(*word, TEXTS("-delete", "-exec", "-execdir", "-fls", "-fprint",
                                       "-fprint0", "-fprintf", "-ok", "-okdir")))
            return false;
    return true;
}

static bool rg_only_reads(const text_list *words)
{
    return !has_option(words, "z", TEXTS("--pre", "--hostname-bin", "--search-zip"));
}

static bool base64_only_reads(const text_list *words)
{
    return !has_option(words, "o", TEXTS("--output"));
}

/* Its second operand is a file to write. Under POSIXLY_CORRECT, so is an option after the first. */
static bool uniq_only_reads(const text_list *words)
{
    size_t i = 1;
    while (i < words->count && words->items[i][0] == '-' && words->items[i][1] &&
           !text_equal(words->items[i - 1], "--"))
        i += text_is_among(words->items[i], TEXTS("-f", "-s", "-w")) ? 2 : 1;
    return i + 1 >= words->count;
}

/* Only "sed -n 10,20p FILE...". Other scripts can write and execute. */
static bool sed_only_reads(const text_list *words)
{
    if (words->count < 3 || !text_equal(words->items[1], "-n"))
        return false;
    for (size_t i = 3; i < words->count; i++)
        if (words->items[i][0] == '-')
            return false;
    return text_equal(words->items[2] + strspn(words->items[2], "0123456789,$"), "p");
}

/* With an operand, git branch makes one. */
static bool git_branch_only_reads(const text_list *words, size_t first)
{
    bool lists = false, has_operand = false;
    for (size_t i = first; i < words->count; i++) {
        const char *word = words->items[i];
        lists |= text_is_among(word, TEXTS("--list", "-l"));
        has_operand |= *word != '-';
        if (*word == '-' && !text_starts_with(word, "--format=") &&
            !text_starts_with(word, "--sort=") &&
            !text_is_among(word, TEXTS("--list", "-l", "-a", "--all", "-r", "--remotes", "-v",
                                       "-vv", "--verbose", "--show-current")))
            return false;
    }
    return lists || !has_operand;
}

/* An option before the subcommand, such as -c or -C, could name a program or another repository. */
static bool git_only_reads(const text_list *words)
{
    size_t at = words->count > 1 && text_equal(words->items[1], "--no-pager") ? 2 : 1;
    if (at >= words->count)
        return false;
    if (text_equal(words->items[at], "branch"))
        return git_branch_only_reads(words, at + 1);
    return text_is_among(words->items[at], TEXTS("status", "log", "diff", "show")) &&
           !has_option(words, "",
                       TEXTS("--output", "--ext-diff", "--textconv", "--exec", "--show-signature",
                             "--help"));
}

bool safe_only_reads(const text_list *words)
{
    static const struct {
        const char *name;
        bool (*only_reads)(const text_list *words);
    } conditional[] = {{"base64", base64_only_reads}, {"find", find_only_reads},
                       {"git", git_only_reads},       {"rg", rg_only_reads},
                       {"sed", sed_only_reads},       {"uniq", uniq_only_reads}};
    const char *name = path_name(words->items[0]);
    for (size_t i = 0; i < COUNT_OF(conditional); i++)
        if (text_equal(conditional[i].name, name))
            return conditional[i].only_reads(words);
    return text_is_among(name, TEXTS("cat", "cd", "cut", "echo", "expr", "false", "grep", "head",
                                     "id", "ls", "nl", "paste", "pwd", "rev", "seq", "stat", "tail",
                                     "tr", "true", "uname", "wc", "which", "whoami"));
}

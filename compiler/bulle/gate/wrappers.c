/* A wrapper's command is its first operand. The word after an option that is not in the table may
 * be a value or the command, and is taken for both. */
#include "compiler/bulle/gate/wrappers.h"

#include "compiler/bulle/gate/spellings.h"

/* The lists are of words, with spaces between them. */
struct wrapper {
    const char *programs;
    const char *subcommands; /* one of which comes first; "a/b" is two words */
    const char *switches, *with_value;
    const char *runs_nothing; /* options with which the operands are only names */
    unsigned own_operands;    /* before the command */
};

#define NODE_SWITCHES "-y --yes --no -q --quiet --silent --no-install --bun"
#define NODE_VALUES "-p --package -w --workspace --filter --prefix"
#define UV_SWITCHES "-m --module -q --quiet --frozen --locked --no-sync --no-project --isolated"
#define UV_VALUES "--with --from --spec -p --python --extra --group --project --directory --package"

/* clang-format off */
static const struct wrapper wrappers[] = {
    {"builtin busybox nohup setsid unbuffer", "", "-f -w", "", "", 0},
    {"chroot", "", "", "", "", 1},
    {"chrt taskset", "", "-a -b -c -f -i -o -r", "", "", 1},
    {"command", "", "-p", "", "-v -V -pv -pV", 0},
    {"env", "", "- -i -0 -v", "-u -C --unset --chdir", "", 0},
    {"exec", "", "-c -l", "-a", "", 0},
    {"flock", "", "-n -s -x -e -o", "-w -E", "", 1},
    {"git", "submodule/foreach bisect/run", "--recursive -q --quiet", "", "", 0},
    {"nice ionice stdbuf", "", "-oL -o0 -eL -e0", "-n -c -i -o -e", "", 0},
    {"sudo doas", "", "-E -H -n -i -s -S -b -k", "-u -g -C -D", "-l --list", 0},
    {"time", "", "-p -v", "-f -o", "", 0},
    {"timeout", "", "-v --foreground --preserve-status", "-k -s", "", 1},
    {"xargs", "", "-0 -r -t -x -I{} -n1 --null --no-run-if-empty", "-I -n -P -L -d -a -s -E", "", 0},

    {"npx pnpx bunx", "", NODE_SWITCHES, NODE_VALUES, "", 0},
    {"npm", "exec x", NODE_SWITCHES, NODE_VALUES, "", 0},
    {"pnpm yarn bun", "exec dlx x run", NODE_SWITCHES, NODE_VALUES, "", 0},
    {"uvx", "", UV_SWITCHES, UV_VALUES, "", 0},
    {"uv pipx poetry pipenv pdm hatch pixi rye", "run tool/run", UV_SWITCHES, UV_VALUES, "", 0},
    {"conda mamba micromamba", "run", "--no-capture-output", "-n --name -p --prefix", "", 0},
    {"bundle asdf rbenv pyenv nodenv composer", "exec", "", "", "", 0},
    {"direnv", "exec", "", "", "", 1},
    {"rustup", "run", "", "", "", 1},
};
/* clang-format on */

static bool lists(const char *list, const char *word)
{
    size_t size = strlen(word);
    for (const char *at = list; size && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && strchr(" ", at[size]))
            return true;
    return false;
}

static void mark_first_operand(const struct wrapper *wrapper, const text_list *words, size_t start,
                               unsigned char *roles)
{
    unsigned sure = 0, possible = 0; /* how many operands have been passed */
    bool may_be_value = false;
    for (size_t i = start; i < words->count && sure <= wrapper->own_operands; i++) {
        const char *word = words->items[i];
        if (lists(wrapper->runs_nothing, word))
            return;
        roles[i] |= may_be_value || *word == '-' ? WRAPPED_SCRIPT : 0;
        if (*word == '-' || strchr(word, '=')) {
            bool is_known = lists(wrapper->with_value, word);
            may_be_value = *word == '-' && !is_known && !strchr(word, '=') &&
                           !text_equal(word, "--") && !lists(wrapper->switches, word);
            i += is_known;
            continue;
        }
        if (possible++ >= wrapper->own_operands)
            roles[i] |= WRAPPED_COMMAND | WRAPPED_SCRIPT;
        sure += !may_be_value;
        may_be_value = false;
    }
}

static void mark_command(struct arena *arena, const struct wrapper *wrapper, const text_list *words,
                         unsigned char *roles)
{
    text_list subcommands = text_split(arena, wrapper->subcommands, ' ');
    LIST_EACH (subcommand, &subcommands) {
        text_list parts = text_split(arena, *subcommand, '/');
        size_t start = 1;
        LIST_EACH (part, &parts)
            start = start && **part ? spellings_after_operand(words, start, *part) : start;
        if (start)
            mark_first_operand(wrapper, words, start, roles);
    }
}

static void mark_after(const text_list *words, const char *options, unsigned char *roles)
{
    for (size_t i = 1; i + 1 < words->count; i++)
        if (lists(options, words->items[i]))
            roles[i + 1] |= WRAPPED_COMMAND | WRAPPED_SCRIPT;
}

bool wrappers_find_command(struct arena *arena, const text_list *words, unsigned char *roles)
{
    const char *program = path_name(words->items[0]);
    for (size_t i = 0; i < COUNT_OF(wrappers); i++)
        if (lists(wrappers[i].programs, program))
            mark_command(arena, &wrappers[i], words, roles);
    if (text_equal(program, "find"))
        mark_after(words, "-exec -execdir -ok -okdir", roles);
    if (text_equal(program, "mise"))
        mark_after(words, "-- -c --command", roles);
    if (text_starts_with(program, "python"))
        mark_after(words, "-m", roles);
    return !lists("bulle coproc eval function ltrace nsenter parallel prlimit runuser script "
                  "setpriv strace su trap unshare watch",
                  program);
}

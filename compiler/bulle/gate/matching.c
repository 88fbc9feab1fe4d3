/* When a script cannot be fully parsed, rules that prompt or forbid still match, and rules that
 * allow do not. The first kind match a program wherever it is, and behind any wrapper. The second,
 * and the known-safe list, count only for a command that is fully understood. */
#include "compiler/bulle/gate/matching.h"

#include "compiler/bulle/gate/safe.h"
#include "compiler/bulle/gate/spellings.h"
#include "compiler/bulle/gate/wrappers.h"
#include "grammar/shell/shell.h"

enum { DEEPEST_SCRIPT = 8, MOST_MATCHES = 256 };
/* How far to look where any word may start a command, which keeps the time linear. */
enum { WORDS_OF_A_GUESS = 16, WORDS_BEHIND_A_WRAPPER = 256 };

struct matcher {
    struct host *host;
    const struct rulebook *book;
    const char *search_path;
    struct rule_matches result;
    bool moved;      /* a "cd" has been seen */
    bool runs_input; /* a shell takes its commands from a pipe or a here-document */
};

static const char separators[] = " \t\r\n;&|(){}<>`$";

static bool consider(struct matcher *matcher, text_list words, int depth);
static void consider_wrapped(struct matcher *matcher, text_list words, int depth);
static void consider_any_word(struct matcher *matcher, text_list words, int depth);

static bool same_words(const text_list *one, const text_list *other)
{
    for (size_t i = 0; i < one->count && i < other->count; i++)
        if (!text_equal(one->items[i], other->items[i]))
            return false;
    return one->count == other->count;
}

static void record(struct arena *arena, struct rule_matches *result, struct match match)
{
    bool repeated = false;
    LIST_EACH (earlier, &result->matches)
        repeated |= earlier->rule == match.rule && same_words(&earlier->prefix, &match.prefix);
    if (!repeated && result->matches.count < MOST_MATCHES)
        LIST_PUSH(arena, &result->matches, match);
    if (!result->strictest || match.rule->decision > result->strictest->decision)
        result->strictest = match.rule;
}

/* NULL if it is missing, or if where it is depends on the working directory. */
static const char *locate(struct matcher *matcher, const char *program)
{
    if (strchr(program, '/'))
        return *program == '/' ? program : NULL;
    text_list directories = text_split(matcher->host->arena, matcher->search_path, ':');
    LIST_EACH (directory, &directories) {
        const char *path = path_join(matcher->host->arena, *directory, program);
        if (*path != '/')
            return NULL;
        if (host_walk(matcher->host, "/", path).executable)
            return path;
    }
    return NULL;
}

static bool is_genuine(struct matcher *matcher, const char *program)
{
    const char *path = locate(matcher, program);
    /* Below /proc a path means one file to us and another to the command. */
    return path && !path_within("/proc", host_walk(matcher->host, "/", path).real) &&
           !host_user_can_replace(matcher->host, path);
}

/* host_executable says which files a name may stand for. */
static bool may_allow(struct matcher *matcher, const char *program, bool by_name)
{
    const char *name = path_name(program);
    const struct rules_value *paths = table_find(&matcher->book->executables, name, strlen(name));
    if (!paths)
        return !by_name || is_genuine(matcher, program);
    const char *located = locate(matcher, program);
    for (const struct rules_value *path = paths->first; located && path; path = path->next)
        if (text_equal(path->text, located))
            return true;
    return false;
}

/* Returns whether a rule allows the command. */
static bool match_rules(struct matcher *matcher, const text_list *words, bool tightening_only)
{
    const char *program = words->items[0];
    bool allowed = false;
    for (int by_name = 0; by_name <= (strchr(program, '/') != NULL); by_name++) {
        const char *key = by_name ? path_name(program) : program;
        const rule_list *rules = table_find(&matcher->book->by_program, key, strlen(key));
        for (size_t i = 0; rules && i < rules->count; i++) {
            const struct rule *rule = rules->items[i];
            size_t length = rule_matches_arguments(rule, words) ? rule->length
                            : rule->decision != RULE_ALLOW      ? spellings_match(rule, words)
                                                                : 0;
            if (!length || (rule->decision == RULE_ALLOW &&
                            (tightening_only || !may_allow(matcher, program, by_name))))
                continue;
            record(matcher->host->arena, &matcher->result,
                   (struct match){rule, {words->items, length, 0}});
            allowed |= rule->decision == RULE_ALLOW;
        }
    }
    return allowed;
}

static text_list words_from(const text_list *words, size_t start, size_t most)
{
    size_t count = words->count - start;
    return (text_list){words->items + start, count < most ? count : most, 0};
}

static void match_from_every_word(struct matcher *matcher, text_list words)
{
    for (size_t i = 0; i < words.count; i++) {
        text_list guess = words_from(&words, i, WORDS_OF_A_GUESS);
        match_rules(matcher, &guess, true);
    }
}

/* The last resort for text that cannot be parsed: its words, without any of the punctuation. */
static void match_loosely(struct matcher *matcher, const char *text)
{
    text_list words = {0};
    for (size_t size; *(text += strspn(text, separators)); text += size) {
        char *word = text_copy(matcher->host->arena, text, size = strcspn(text, separators)),
             *out = word;
        for (const char *at = word; (*out = *at); at++)
            out += !strchr("\"'\\", *at);
        LIST_PUSH(matcher->host->arena, &words, word);
    }
    match_from_every_word(matcher, words);
}

/* The first word may expand to nothing, to a wrapper, or to the fallback in ${name:-fallback}. */
static void consider_expanded(struct matcher *matcher, text_list words, int depth)
{
    const char *sign = strpbrk(words.items[0], "-=+");
    consider_any_word(matcher, words, depth);
    if (sign)
        match_loosely(matcher,
                      text_join(matcher->host->arena, &words, " ") + (sign + 1 - words.items[0]));
}

static bool consider_script(struct matcher *matcher, const char *text, int depth)
{
    struct shell_script script = depth < DEEPEST_SCRIPT ? shell_parse(matcher->host->arena, text)
                                                        : (struct shell_script){.malformed = true};
    bool is_allowed = script.understood && script.commands.count;
    LIST_EACH (command, &script.commands) {
        text_list words = {0};
        LIST_EACH (word, command)
            LIST_PUSH(matcher->host->arena, &words, word->text);
        is_allowed &= words.count && consider(matcher, words, depth + 1);
        if (words.count && command->items[0].dynamic)
            consider_expanded(matcher, words, depth + 1);
    }
    if (script.malformed || matcher->runs_input)
        match_loosely(matcher, text);
    return is_allowed;
}

/* Any later operand may be the script, since options such as -o take values. */
static bool consider_shell(struct matcher *matcher, const text_list *words, int depth)
{
    bool plain = words->count == 3 &&
                 (text_equal(words->items[1], "-c") || text_equal(words->items[1], "-lc")),
         has_script = false, has_operand = false, is_allowed = false;
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        if (has_script)
            is_allowed = consider_script(matcher, word, depth);
        bool is_option = word[0] == '-' || word[0] == '+';
        has_script |= is_option && word[1] != '-' && strchr(word, 'c');
        matcher->runs_input |= text_equal(word, "-s") || text_equal(word, "/dev/stdin");
        has_operand |= !is_option && *word && !text_ends_with(words->items[i - 1], "o");
    }
    matcher->runs_input |= !has_operand;
    return plain && is_allowed && is_genuine(matcher, words->items[0]);
}

static const char *const shells[] = {"sh",   "ash",   "bash", "dash", "ksh",
                                     "mksh", "rbash", "zsh",  NULL};

/* Where a wrapper's own arguments end is not known. */
static void consider_any_word(struct matcher *matcher, text_list words, int depth)
{
    bool seen_shell = false;
    match_from_every_word(matcher, words);
    while (!seen_shell && (words.items++, --words.count)) {
        if ((seen_shell = text_is_among(path_name(words.items[0]), shells)))
            consider_shell(matcher, &words, depth);
        else if (strpbrk(words.items[0], separators))
            match_loosely(matcher, words.items[0]);
    }
}

/* A package runner takes NAME@VERSION. */
static void match_wrapped(struct matcher *matcher, text_list words)
{
    const char *program = words.items[0], *version = *program ? strchr(program + 1, '@') : NULL;
    match_rules(matcher, &words, true);
    if (!version)
        return;
    words.items[0] = text_copy(matcher->host->arena, program, (size_t)(version - program));
    match_rules(matcher, &words, true);
    words.items[0] = program;
}

/* Each wrapper marks later words, so one pass follows any nest of them. */
static void consider_wrapped(struct matcher *matcher, text_list words, int depth)
{
    unsigned char *roles = arena_allocate(matcher->host->arena, words.count, 1);
    roles[0] = WRAPPED_COMMAND;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *value = *word == '-' ? strchr(word, '=') : NULL;
        if (roles[i] & WRAPPED_SCRIPT && strpbrk(word, separators))
            match_loosely(matcher, value ? value + 1 : word);
        if (!(roles[i] & WRAPPED_COMMAND))
            continue;
        text_list command = words_from(&words, i, i ? WORDS_BEHIND_A_WRAPPER : words.count);
        if (i)
            match_wrapped(matcher, command);
        if (i && text_is_among(path_name(word), shells))
            consider_shell(matcher, &command, depth);
        if (!wrappers_find_command(matcher->host->arena, &command, roles + i)) {
            consider_any_word(matcher, words_from(&words, i, words.count), depth);
            return;
        }
    }
}

/* A repository's configuration names programs for git to run, and any directory that is checked
 * out can pose as a bare repository. */
static bool is_known_safe(struct matcher *matcher, const text_list *words, int depth)
{
    const char *program = words->items[0];
    if (text_equal(program, "cd") && depth > 0)
        return matcher->moved = true;
    return !(matcher->moved && text_equal(path_name(program), "git")) && safe_only_reads(words) &&
           is_genuine(matcher, program);
}

static bool consider(struct matcher *matcher, text_list words, int depth)
{
    const char *program = words.items[0];
    bool allowed = match_rules(matcher, &words, false);
    if (text_is_among(path_name(program), shells))
        return consider_shell(matcher, &words, depth) || allowed;
    if (text_is_among(path_name(program), TEXTS(".", "source")) && words.count > 1)
        matcher->runs_input |= !*words.items[1] || text_equal(words.items[1], "/dev/stdin");
    for (size_t i = 1; i < words.count && text_equal(program, "alias"); i++)
        if (strchr(words.items[i], '='))
            consider_script(matcher, strchr(words.items[i], '=') + 1, depth);
    if (text_is_among(path_name(program), TEXTS("eval", "watch")))
        consider_script(
            matcher,
            text_join(matcher->host->arena, &(text_list){words.items + 1, words.count - 1, 0}, " "),
            depth);
    if (is_known_safe(matcher, &words, depth))
        return true;
    consider_wrapped(matcher, words, depth);
    return allowed;
}

struct rule_matches match_command(struct host *host, const struct rulebook *book,
                                  const char *search_path, const text_list *words)
{
    struct matcher matcher = {.host = host, .book = book, .search_path = search_path};
    matcher.result.is_allowed = consider(&matcher, *words, 0);
    return matcher.result;
}

struct rule_matches match_connection(struct arena *arena, const struct rulebook *book,
                                     const char *name, const char *protocol)
{
    struct rule_matches result = {0};
    LIST_EACH (rule, &book->network)
        if (text_equal((*rule)->host, name) && (!protocol || (*rule)->decision != RULE_ALLOW ||
                                                text_equal((*rule)->protocol, protocol)))
            record(arena, &result, (struct match){*rule, {0}});
    result.is_allowed = result.strictest != NULL;
    return result;
}

#include "compiler/cli/command_line.h"

#include "compiler/host/path.h"
#include "compiler/source/catalog.h"

static unsigned commands_of(const char *program)
{
    unsigned set = 0;
    for (unsigned id = 0; id < COMMAND_COUNT; id++)
        set |= text_equal(commands[id].program, program) ? 1U << id : 0;
    return set;
}

static int find_command(const char *program, const char *name)
{
    for (int id = 0; id < COMMAND_COUNT; id++)
        if (text_equal(commands[id].program, program) && text_equal(commands[id].name, name))
            return id;
    return -1;
}

text_list command_line_subcommands(const struct report *report)
{
    text_list names = {0};
    for (int id = 0; id < COMMAND_COUNT; id++)
        if (*commands[id].name && text_equal(commands[id].program, report->program))
            LIST_PUSH(report->arena, &names, commands[id].name);
    return names;
}

/* `*attached` is the value in "--name=value" or "-xvalue", or NULL. */
static const struct option *find_option(unsigned among, const char *word, const char **attached)
{
    size_t size = strcspn(word, "=");
    for (const struct option *option = options; option->name; option++) {
        if (!(option->commands & among))
            continue;
        if (!strncmp(option->name, word, size) && !option->name[size]) {
            *attached = word[size] ? word + size + 1 : NULL;
            return option;
        }
        if (option->letter == word[1] && (!word[2] || option->argument)) {
            *attached = word[2] ? word + 2 + (word[2] == '=') : NULL;
            return option;
        }
    }
    return NULL;
}

static bool needs_value(const struct option *option)
{
    return option->argument && *option->argument != '[';
}

static bool is_option(const char *word)
{
    return word[0] == '-' && word[1];
}

/* The subcommand is the first positional, if it names one. Returns that argument, or NULL. */
static char *const *choose_command(const char *program, char *const *at, struct command_line *line)
{
    line->command = (enum command_id)find_command(program, "");
    for (; *at && is_option(*at) && !text_equal(*at, "--"); at++) {
        const char *attached;
        const struct option *option = find_option(commands_of(program), *at, &attached);
        at += option && needs_value(option) && !attached && at[1];
    }
    int named = *at && **at ? find_command(program, *at) : -1;
    if (named < 0)
        return NULL;
    line->command = (enum command_id)named;
    return at;
}

static const char *command_name(struct arena *arena, enum command_id id)
{
    return text_format(arena, "%s%s%s", commands[id].program, *commands[id].name ? " " : "",
                       commands[id].name);
}

static bool refuse_option(struct report *report, const struct command_line *line, const char *word)
{
    const char *name = text_until(report->arena, word, "="), *attached;
    const struct option *elsewhere = find_option(~0U, name, &attached);
    report_error(report, NOWHERE, "unknown option \"%s\"", name);
    if (elsewhere && !attached)
        return report_hint(
            report, "it belongs to \"%s\"; a command's own options go after --",
            command_name(report->arena, (enum command_id)__builtin_ctz(elsewhere->commands)));
    text_list names = {0};
    for (const struct option *option = options; option->name; option++)
        if (option->commands & 1U << line->command)
            LIST_PUSH(report->arena, &names, option->name);
    if (text_nearest(name, &names))
        return report_suggest(report, name, &names);
    if (text_starts_with(name, "--") && catalog_built_in(name + 2))
        return report_hint(report, "\"%s\" is a profile; name it with the others, as in tool,%s",
                           name + 2, name + 2);
    return report_hint(report, "see \"%s --help\"; a command's own options go after --",
                       command_name(report->arena, line->command));
}

static bool check_choice(struct report *report, const struct option *option, const char *value)
{
    const char *list = option->argument ? option->argument : "true|false";
    if (!strchr(list, '|'))
        return true;
    list += *list == '[';
    text_list choices = text_split(report->arena, text_until(report->arena, list, "]"), '|');
    if (text_list_has(&choices, value))
        return true;
    report_error(report, NOWHERE, "%s cannot be \"%s\"", option->name, value);
    if (option->id == OPTION_TARGET && text_starts_with(value, "windows"))
        return report_hint(
            report, "Windows is not a target: it has neither Landlock nor Seatbelt; use WSL2");
    return report_suggest(report, value, &choices);
}

static bool parse_option(struct report *report, char *const **at, struct command_line *line)
{
    const char *value;
    const struct option *option = find_option(1U << line->command, **at, &value);
    if (!option)
        return refuse_option(report, line, **at);
    if (!value && needs_value(option)) {
        if (!(*at)[1] || text_equal((*at)[1], "--"))
            return report_error(report, NOWHERE, "%s needs a value: %s", option->name,
                                option->argument);
        value = *++*at;
    }
    /* It is usually a variable that was not set, and as a path it would mean this directory. */
    if (value && !*value && option->key != SETTING_ENV_ALL_EXCEPT)
        return report_error(report, NOWHERE, "the value of %s is empty", option->name);
    if (value && !check_choice(report, option, value))
        return false;
    LIST_PUSH(report->arena, &line->flags, (struct flag){option, value ? value : "true"});
    return true;
}

/* After "--ro dir/NAME" with a wildcard for NAME, the shell's second match would silently become
 * the writable workspace. */
static void warn_of_spill(struct report *report, const struct command_line *line, char *const *word)
{
    const struct flag *last = line->flags.count ? &line->flags.items[line->flags.count - 1] : NULL;
    bool takes_path =
        last && last->option->id == OPTION_POLICY_KEY &&
        (setting_rights(last->option->key) || setting_has_trait(last->option->key, TRAIT_HOLE));
    if (takes_path && last->value == word[-1] && strchr(*word, '/') &&
        !text_starts_with(*word, "./") &&
        text_equal(path_parent(report->arena, path_tidy(report->arena, *word)),
                   path_parent(report->arena, path_tidy(report->arena, last->value))))
        report_warning(report, NOWHERE,
                       "%s takes one path, so %s is taken for the workspace; quote a wildcard, or "
                       "name the workspace before the options",
                       last->option->name, *word);
}

static bool parse_words(struct report *report, char *const *arguments, char *const *subcommand,
                        struct command_line *line)
{
    char *const *at = arguments;
    for (; *at && !text_equal(*at, "--"); at++) {
        if (at == subcommand)
            continue;
        if (!is_option(*at)) {
            warn_of_spill(report, line, at);
            LIST_PUSH(report->arena, &line->positionals, *at);
        } else if (!parse_option(report, &at, line)) {
            return false;
        }
    }
    while (*at && *++at)
        LIST_PUSH(report->arena, &line->words, *at);
    return true;
}

bool command_line_parse(struct report *report, char *const *arguments, struct command_line *line)
{
    *line = (struct command_line){0};
    return parse_words(report, arguments, choose_command(report->program, arguments, line), line);
}

bool command_line_parse_as_run(struct report *report, char *const *arguments,
                               struct command_line *line)
{
    *line = (struct command_line){.command = COMMAND_RUN};
    return parse_words(report, arguments, NULL, line);
}

const char *command_line_value(const struct command_line *line, enum option_id id)
{
    for (size_t i = line->flags.count; i--;)
        if (line->flags.items[i].option->id == id)
            return line->flags.items[i].value;
    return NULL;
}

text_list command_line_values(struct arena *arena, const struct command_line *line,
                              enum option_id id)
{
    text_list values = {0};
    LIST_EACH (flag, &line->flags)
        if (flag->option->id == id)
            LIST_PUSH(arena, &values, flag->value);
    return values;
}

bool command_line_has(const struct command_line *line, enum option_id id)
{
    const char *value = command_line_value(line, id);
    return value && !text_equal(value, "false");
}

bool command_line_sets(const struct command_line *line, enum setting_key key)
{
    LIST_EACH (flag, &line->flags)
        if (flag->option->key == key)
            return true;
    return false;
}

const char *command_line_take_word(struct arena *arena, struct command_line *line)
{
    text_list words = text_split(arena, commands[line->command].words, ' ');
    if (!line->positionals.count || !**line->positionals.items ||
        !text_list_has(&words, *line->positionals.items))
        return NULL;
    line->positionals.count--;
    line->positionals.capacity--;
    return *line->positionals.items++;
}

bool command_line_misused(struct report *report, const struct command_line *line)
{
    const struct command *command = &commands[line->command];
    report_error(report, NOWHERE, "usage: %s %s", command_name(report->arena, line->command),
                 command->synopsis);
    text_list words = text_split(report->arena, command->words, ' ');
    if (line->positionals.count && *command->words &&
        text_nearest(*line->positionals.items, &words))
        report_suggest(report, *line->positionals.items, &words);
    return false;
}

#include "compiler/cli/help.h"

#include "compiler/host/write.h"

#include <unistd.h>

/* clang-format off */
static const struct {
    const char *name, *heading, *text;
} topics[TOPIC_COUNT] = {
    [TOPIC_GRANTS] = {"grants", "Grants",
        "The command gets the workspace, its own executable and libraries, and what you grant.\n"
        "A directory includes everything below it. Quote an entry to keep the shell off it.\n\n"
        "  ?PATH           skip it if it is missing\n"
        "  +PATH  +PATH/   create the file, or the directory\n"
        "  ~/x  $CACHE/x   variables; ${NAME:-fallback} if NAME may be unset\n"
        "  /opt/*/bin      * matches within one segment\n"
        "  which:NAME      a program on PATH; pkg:NAME adds its package\n"
        "  npm:cache       a tool's own directory; see \"bulle show resolvers\"\n"},
    [TOPIC_MODES] = {"modes", "Modes",
        "A mode is a starting point that profiles and flags add to.\n\n"
        "  read-only           read and run anything; write nothing; no network\n"
        "  workspace-write     that, and write the workspace except its .git\n"
        "  danger-full-access  everything\n"
        "  external-sandbox    everything, even without Landlock; only the network setting counts\n"},
    [TOPIC_NETWORK] = {"network", "Network",
        "Profiles turn the network on and off: \"network\", \"offline\", and \"loopback\" for a\n"
        "private one. These flags narrow a network that is on.\n"},
    [TOPIC_ENV] = {"env", "Environment",
        "The command gets no variable that you do not name. From weakest to strongest:\n"
        "profiles, --env-all-except, --env-file, --env.\n"},
    [TOPIC_LIMITS] = {"limits", "Limits",
        "Memory, CPU and process limits need a delegated cgroup; without one they draw a warning.\n"
        "Sizes are powers of 1024, and 0 removes a limit.\n"},
    [TOPIC_CONFIG] = {"config", "Configuration",
        "Profiles are TOML files in ~/.config/bulle/profiles/. Beside them, config.toml holds:\n\n"
        "  [defaults]          profile, timeout, limits, env and grants for every run\n"
        "  [workspace.\"/dir\"]  the profile for one workspace\n"
        "  [vars]              variables for path entries\n"
        "  [profiles.NAME]     a profile, written in place\n\n"
        "Nothing is ever read from the workspace. See bulle-profile(5).\n"},
    [TOPIC_APPROVALS] = {"approvals", "Approvals",
        "\"bulle gate\" decides when a person must agree first. An approval never widens the sandbox.\n"
        "A denial exits with 77. See bulle-gate(1).\n"},
    [TOPIC_OTHER] = {NULL, "Options", NULL},
    [TOPIC_OLDER] = {NULL, "Older spellings", NULL},
};

static const char examples[] =
    "  bulle claude                          an agent, confined to this directory\n"
    "  bulle git,offline -- git status       profiles merge from left to right\n"
    "  bulle --ro ~/notes -- cat ~/notes/a   grant one more path\n";
/* clang-format on */

struct page {
    struct host *host;
    struct buffer text;
    bool colour;
};

static struct page start_page(struct host *host)
{
    return (struct page){host, {.arena = host->arena}, program_wants_colour(host, STDOUT_FILENO)};
}

static void add_heading(struct page *page, const char *heading)
{
    buffer_format(&page->text, page->colour ? "%s\033[1m%s:\033[0m\n" : "%s%s:\n",
                  page->text.size ? "\n" : "", heading);
}

static void add_option(struct page *page, const struct option *option)
{
    struct arena *arena = page->host->arena;
    const char *argument =
        !option->argument               ? ""
        : *option->argument == '['      ? text_concat(arena, "[=", option->argument + 1)
        : strlen(option->argument) > 20 ? " CHOICE"
                                        : text_concat(arena, " ", option->argument);
    const char *letter = option->letter ? text_format(arena, "-%c, ", option->letter) : "";
    buffer_format(&page->text, "  %-26s %s\n",
                  text_format(arena, "%s%s%s", letter, option->name, argument), option->help);
    if (text_equal(argument, " CHOICE"))
        buffer_format(&page->text, "  %-26s %s\n", "", option->argument);
}

/* Lists the options that are `among` some commands, less those that `except` has too. */
static void add_options(struct page *page, enum topic topic, unsigned among, unsigned except)
{
    bool headed = false;
    for (const struct option *option = options; option->name; option++) {
        if (option->topic != topic || !(option->commands & among) ||
            (option->commands & except && topic != TOPIC_OTHER))
            continue;
        if (!headed)
            add_heading(page, topics[topic].heading);
        headed = true;
        add_option(page, option);
    }
}

static void add_subcommands(struct page *page, const char *program)
{
    bool headed = false;
    for (const struct command *command = commands; command < commands + COMMAND_COUNT; command++) {
        if (!*command->name || !text_equal(command->program, program))
            continue;
        if (!headed)
            add_heading(page, "Subcommands");
        headed = true;
        buffer_format(&page->text, "  %-12s %s\n", command->name, command->summary);
    }
}

static void add_front(struct page *page)
{
    add_heading(page, "Examples");
    buffer_add_text(&page->text, examples);
    add_subcommands(page, "bulle");
    buffer_add_text(&page->text, "\nMore: bulle help");
    for (enum topic topic = 0; topic < TOPIC_COUNT && topics[topic].name; topic++)
        buffer_format(&page->text, "%s%s", topic ? "|" : " ", topics[topic].name);
    buffer_add_text(&page->text, "|options, and bulle(1).\n");
}

static void print_command(struct host *host, enum command_id id, bool every_option)
{
    const struct command *command = &commands[id];
    struct page page = start_page(host);
    add_heading(&page, "Usage");
    buffer_format(&page.text, "  %s %s%s%s\n      %s\n", command->program, command->name,
                  *command->name ? " " : "", command->synopsis, command->summary);
    if (id == COMMAND_RUN && !every_option) {
        add_front(&page);
    } else {
        bool takes_policy = strstr(command->synopsis, "POLICY") != NULL;
        if (id == COMMAND_COMPILE)
            add_subcommands(&page, command->program);
        for (enum topic topic = 0; topic < TOPIC_COUNT; topic++)
            add_options(&page, topic, 1U << id, takes_policy ? FOR(RUN) : 0);
        if (takes_policy)
            buffer_add_text(
                &page.text,
                "\nPOLICY is profiles, a workspace and grants: see \"bulle help options\".\n");
    }
    write_output(host, &page.text);
}

int help_for_command(struct host *host, struct command_line *line)
{
    print_command(host, line->command, false);
    return 0;
}

text_list help_names(struct host *host)
{
    text_list names = command_line_subcommands(host->report);
    for (enum topic topic = 0; topic < TOPIC_COUNT && topics[topic].name; topic++)
        LIST_PUSH(host->arena, &names, topics[topic].name);
    LIST_PUSH(host->arena, &names, "options");
    return names;
}

static bool print_topic(struct host *host, const char *name)
{
    for (enum topic topic = 0; topic < TOPIC_COUNT && topics[topic].name; topic++) {
        if (!text_equal(topics[topic].name, name))
            continue;
        struct page page = start_page(host);
        buffer_add_text(&page.text, topics[topic].text);
        add_options(&page, topic, ~0U, 0);
        write_output(host, &page.text);
        return true;
    }
    return false;
}

int help_by_name(struct host *host, struct command_line *line)
{
    const char *name = line->positionals.count ? line->positionals.items[0] : "";
    bool every_option = text_equal(name, "options");
    for (enum command_id id = 0; id < COMMAND_COUNT; id++) {
        if (text_equal(commands[id].program, host->report->program) &&
            text_equal(commands[id].name, every_option ? "" : name)) {
            print_command(host, id, every_option);
            return 0;
        }
    }
    if (!print_topic(host, name)) {
        text_list names = help_names(host);
        report_error(host->report, NOWHERE, "no help on \"%s\"", name);
        report_suggest(host->report, name, &names);
    }
    return 0;
}

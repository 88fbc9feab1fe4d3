/* Completions. Each shell gets a few lines that call `bulle completion --complete -- PROGRAM
 * WORD...`, so all three share this one implementation and see the profiles installed now. The last
 * word is the one being typed. A first line of ":files" or ":commands" asks the shell for those. */
#include "compiler/cli/help.h"
#include "compiler/host/run.h"
#include "compiler/host/write.h"
#include "compiler/source/catalog.h"

/* clang-format off */
static const struct {
    const char *shell, *script;
} scripts[] = {
    {"bash",
        "_bulle() {\n"
        "    local current=${COMP_WORDS[COMP_CWORD]} lines\n"
        "    mapfile -t lines < <(bulle completion --complete -- \"${COMP_WORDS[@]:0:COMP_CWORD+1}\" 2>/dev/null)\n"
        "    case ${lines[0]-} in\n"
        "    :files) COMPREPLY=() ;;\n"
        "    :commands) mapfile -t COMPREPLY < <(compgen -c -- \"$current\") ;;\n"
        "    *) COMPREPLY=(\"${lines[@]}\") ;;\n"
        "    esac\n"
        "}\n"
        "complete -o default -F _bulle bulle bullec\n"},
    {"zsh",
        "#compdef bulle bullec\n"
        "_bulle() {\n"
        "    local -a lines\n"
        "    lines=(${(f)\"$(bulle completion --complete -- \"${(@)words[1,CURRENT]}\" 2>/dev/null)\"})\n"
        "    case $lines[1] in\n"
        "    :files) _files ;;\n"
        "    :commands) _command_names -e ;;\n"
        "    *) compadd -- $lines || _files ;;\n"
        "    esac\n"
        "}\n"
        "if [[ $funcstack[1] == _bulle ]]; then _bulle \"$@\"; else compdef _bulle bulle bullec; fi\n"},
    {"fish",
        "function __bulle_complete\n"
        "    set -l current (commandline -ct)\n"
        "    set -l lines (bulle completion --complete -- (commandline -opc) \"$current\" 2>/dev/null)\n"
        "    switch \"$lines[1]\"\n"
        "        case :files ''\n"
        "            __fish_complete_path \"$current\"\n"
        "        case :commands\n"
        "            __fish_complete_command\n"
        "        case '*'\n"
        "            printf '%s\\n' $lines\n"
        "    end\n"
        "end\n"
        "complete -c bulle -f -a '(__bulle_complete)'\n"
        "complete -c bullec -f -a '(__bulle_complete)'\n"},
};
/* clang-format on */

struct completion {
    struct host *host;
    const char *typed;
    struct buffer text;
};

static void offer(struct completion *completion, const char *prefix, const text_list *words)
{
    LIST_EACH (word, words) {
        const char *whole = text_concat(completion->host->arena, prefix, *word);
        if (**word && text_starts_with(whole, completion->typed))
            buffer_add_line(&completion->text, "%s", whole);
    }
}

static void offer_profiles(struct completion *completion, const struct command_line *line)
{
    struct config config;
    config_load(completion->host, command_line_value(line, OPTION_CONFIG), &config);
    text_list names = catalog_names(completion->host, &config);
    const char *comma = strrchr(completion->typed, ',');
    offer(completion,
          comma ? text_copy(completion->host->arena, completion->typed,
                            (size_t)(comma - completion->typed) + 1)
                : "",
          &names);
}

static void offer_options(struct completion *completion, const struct command_line *line)
{
    text_list names = {0};
    for (const struct option *option = options; option->name; option++)
        if (option->commands & 1U << line->command)
            LIST_PUSH(completion->host->arena, &names, option->name);
    offer(completion, "", &names);
}

static void offer_values(struct completion *completion, const struct command_line *line,
                         const struct option *option)
{
    text_list choices = text_split(completion->host->arena, option->argument, '|');
    if (option->key == SETTING_PROFILE)
        offer_profiles(completion, line);
    else if (choices.count > 1)
        offer(completion, "", &choices);
    else
        buffer_add_line(&completion->text, ":files");
}

static void offer_positionals(struct completion *completion, struct command_line *line)
{
    struct host *host = completion->host;
    const struct command *command = &commands[line->command];
    if (!line->positionals.count) {
        text_list words = line->command == COMMAND_HELP ? help_names(host)
                          : *command->name ? text_split(host->arena, command->words, ' ')
                                           : command_line_subcommands(host->report);
        offer(completion, "", &words);
    }
    bool takes_profiles = !*command->name || strstr(command->synopsis, "POLICY");
    if (takes_profiles && !line->positionals.count && !command_line_sets(line, SETTING_PROFILE))
        offer_profiles(completion, line);
    else if (line->positionals.count)
        buffer_add_line(&completion->text, ":files");
}

static const struct option *awaiting_value(const char *word)
{
    for (const struct option *option = options; option->name; option++)
        if (option->argument && *option->argument != '[' &&
            (text_equal(word, option->name) ||
             (word[0] == '-' && word[1] && word[1] == option->letter && !word[2])))
            return option;
    return NULL;
}

static void complete(struct host *host, const text_list *words)
{
    struct report silent =
        report_start(host->arena, text_ends_with(words->items[0], "bullec") ? "bullec" : "bulle");
    struct host quiet = host_start(&silent, host->environment);
    struct completion completion = {&quiet, words->items[words->count - 1], {.arena = host->arena}};
    text_list before = {words->items + 1, words->count - 2, 0};
    const char *previous = words->items[words->count - 2];
    struct command_line line;
    command_line_parse(&silent, run_vector(host->arena, &before), &line);
    if (text_list_has(&before, "--"))
        buffer_add_line(&completion.text, "%s", line.words.count ? ":files" : ":commands");
    else if (awaiting_value(previous))
        offer_values(&completion, &line, awaiting_value(previous));
    else if (*completion.typed == '-')
        offer_options(&completion, &line);
    else
        offer_positionals(&completion, &line);
    write_output(host, &completion.text);
}

int completion_print(struct host *host, struct command_line *line)
{
    if (command_line_has(line, OPTION_COMPLETE) && line->words.count >= 2) {
        complete(host, &line->words);
        return 0;
    }
    for (size_t i = 0; i < COUNT_OF(scripts) && line->positionals.count == 1; i++) {
        if (text_equal(scripts[i].shell, line->positionals.items[0])) {
            write_file(host, "-", scripts[i].script, strlen(scripts[i].script));
            return 0;
        }
    }
    command_line_misused(host->report, line);
    return 0;
}

/* A rewritten command is one line of ours, and then the original text:
 *
 *     /usr/bin/bulle gate --confine=claude-code tool -- 'PROJECT' 'TRANSCRIPT' 'SCRIPT'; \exit; ...
 *     git push
 *
 * The shell never gets past the first line. The text is there for the person, and for Claude Code's
 * own rules, which see a command only as the hook has left it. */
#include "compiler/bulle/gate/claude.h"

#include <ctype.h>

/* The user may have an alias, or a function, by that name. */
static const char *const exits[] = {"\\exit", "\\builtin exit"};

/* Claude Code asks about a quoted word that could hide something, so ours hold no punctuation. */
static const char *encode(struct arena *arena, const char *text)
{
    struct buffer word = {.arena = arena};
    buffer_add_char(&word, '\'');
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (isalnum(*at) || strchr(" ,./:_", *at) || (*at == '-' && word.size > 1))
            buffer_add_char(&word, (char)*at);
        else
            buffer_format(&word, "%%%02X", *at);
    }
    buffer_add_char(&word, '\'');
    return word.bytes;
}

static const char *decode(struct arena *arena, const char *word)
{
    struct buffer text = {.arena = arena};
    for (; *word; word++) {
        bool is_code =
            *word == '%' && isxdigit((unsigned char)word[1]) && isxdigit((unsigned char)word[2]);
        buffer_add_char(&text,
                        (char)(is_code ? strtol((char[]){word[1], word[2], 0}, NULL, 16) : *word));
        word += is_code ? 2 : 0;
    }
    return buffer_text(&text);
}

const char *claude_line_for(struct host *host, const struct command_line *line, const char *option,
                            bool (*is_wanted)(const struct option *option))
{
    text_list words = {0};
    LIST_PUSH(host->arena, &words, host_sibling(host, "bulle"));
    LIST_PUSH(host->arena, &words, "gate");
    LIST_PUSH(host->arena, &words, option);
    LIST_EACH (word, &line->positionals)
        LIST_PUSH(host->arena, &words, *word);
    LIST_EACH (flag, &line->flags)
        if (is_wanted(flag->option))
            LIST_PUSH(host->arena, &words,
                      text_format(host->arena, "%s=%s", flag->option->name, flag->value));
    return text_shell_line(host->arena, &words);
}

static bool concerns_sandbox(const struct option *option)
{
    return option->topic != TOPIC_APPROVALS;
}

static const char *start_of_line(struct host *host, const struct command_line *line)
{
    return claude_line_for(host, line, "--confine=claude-code", concerns_sandbox);
}

const char *claude_line_rewrite(struct host *host, const struct command_line *line,
                                const struct claude_command *command)
{
    struct arena *arena = host->arena;
    return text_format(arena, "%s -- %s %s %s; %s; %s\n%s", start_of_line(host, line),
                       encode(arena, command->project), encode(arena, command->transcript),
                       encode(arena, command->script), exits[0], exits[1], command->script);
}

bool claude_line_read(struct host *host, const struct command_line *line,
                      struct claude_command *command)
{
    if (line->words.count != 3)
        return report_error(host->report, NOWHERE, "--confine is for the hook's own use");
    const char **words = line->words.items;
    *command = (struct claude_command){decode(host->arena, words[0]), decode(host->arena, words[1]),
                                       decode(host->arena, words[2])};
    return true;
}

text_list claude_line_allow_rules(struct host *host, const struct command_line *line)
{
    text_list rules = {0};
    LIST_PUSH(host->arena, &rules,
              text_format(host->arena, "Bash(%s -- *)", start_of_line(host, line)));
    for (size_t i = 0; i < COUNT_OF(exits); i++)
        LIST_PUSH(host->arena, &rules, text_format(host->arena, "Bash(%s)", exits[i] + 1));
    return rules;
}

bool claude_line_is_in(struct arena *arena, const char *script)
{
    struct buffer bare = {.arena = arena};
    for (; *script; script++)
        if (!strchr("'\"\\$ \t\n", *script))
            buffer_add_char(&bare, *script);
    return strstr(buffer_text(&bare), "gate--confine=claude-code");
}

static bool refuse_secret_values(struct host *host, const struct layer *layer)
{
    LIST_EACH (setting, &layer->settings)
        if (setting->key == SETTING_ENV && strchr(setting->value, '=') &&
            policy_is_secret_name(setting->value))
            return report_error(
                host->report, NOWHERE,
                "a secret's value would be written into each command; pass its name alone: %s",
                text_until(host->arena, setting->value, "="));
    return true;
}

bool claude_line_refuse_secrets(struct host *host, const struct policy_request *request)
{
    return refuse_secret_values(host, request->flags) &&
           refuse_secret_values(host, request->overrides);
}

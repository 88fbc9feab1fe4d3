#include "tests/fuzz/targets.h"

#include "compiler/resolve/loader_cache.h"
#include "grammar/bubble/bubble.h"
#include "grammar/dotenv/dotenv.h"
#include "grammar/entry/entry.h"
#include "grammar/rules/rules.h"
#include "grammar/sbpl/sbpl.h"
#include "grammar/shell/shell.h"
#include "grammar/ssh/ssh.h"
#include "grammar/toml/toml.h"
#include "stub/system/gitconfig/gitconfig.h"
#include "tests/fuzz/audit_targets.h"
#include "tests/fuzz/gate_stream_targets.h"
#include "tests/fuzz/gate_targets.h"
#include "tests/fuzz/launcher_targets.h"
#include "tests/fuzz/proxy_targets.h"
#include "tests/fuzz/scratch_targets.h"

bool is_safe_to_print(struct arena *arena, const char *text)
{
    text_list lines = text_split(arena, text, '\n');
    LIST_EACH (line, &lines)
        if (text_escape(arena, *line) != *line)
            return false;
    return true;
}

struct source cut_at_form_feed(struct arena *arena, struct source *source)
{
    const char *end = source->text + source->size, *mark = memchr(source->text, '\f', source->size);
    if (!mark)
        return (struct source){.text = ""};
    source->size = (size_t)(mark - source->text);
    source->text = text_copy(arena, source->text, source->size);
    return (struct source){.text = mark + 1, .size = (size_t)(end - mark - 1)};
}

static bool toml(struct report *report, const struct source *source)
{
    return explained(report, toml_parse(report, source));
}

static bool entry(struct report *report, const struct source *source)
{
    struct entry_syntax syntax;
    struct report aside = report_start(report->arena, "");
    entry_parse_value(&aside, source->text, NOWHERE, &syntax);
    return explained(report, entry_parse(report, source->text, NOWHERE, &syntax));
}

static bool dotenv(struct report *report, const struct source *source)
{
    struct source secret = {source->name, source->text, source->size, true};
    return explained(report, dotenv_parse(report, &secret, &(dotenv_list){0}));
}

static bool gitconfig(struct report *report, const struct source *source)
{
    struct gitconfig config = gitconfig_parse(report->arena, source->text, source->size);
    LIST_EACH (setting, &config.entries)
        require(setting->section && setting->key && setting->line &&
                (!config.bad_line || setting->line <= config.bad_line));
    return !config.bad_line;
}

static bool bubble(struct report *report, const struct source *source)
{
    return explained(report, bubble_parse(report, source, &(bubble_lines){0}));
}

static bool rules(struct report *report, const struct source *source)
{
    struct report other = report_start(report->arena, "fuzz");
    explained(&other, rules_split_example(&other, source->text, NOWHERE, &(text_list){0}));
    return explained(report, rules_parse(report, source));
}

static bool shell(struct report *report, const struct source *source)
{
    struct shell_script script = shell_parse(report->arena, source->text);
    explained(report, shell_split(report, source->text, NOWHERE, &(text_list){0}));
    return !script.malformed;
}

static bool sbpl(struct report *report, const struct source *source)
{
    return explained(report, sbpl_parse(report, source));
}

static bool ssh(struct report *report, const struct source *source)
{
    return ssh_parse(report->arena, source->text, &(ssh_argument_list){0});
}

static bool loader_cache(struct report *report, const struct source *source)
{
    const struct object x86_64 = {.machine = 62, .wide = true};
    return loader_cache_find(report->arena, source->text, source->size, "libx.so", &x86_64).count;
}

const struct fuzz_target fuzz_targets[] = {
    {"blob", fuzz_blob},
    {"toml", toml},
    {"entry", entry},
    {"dotenv", dotenv},
    {"gitconfig", gitconfig},
    {"bubble", bubble},
    {"rules", rules},
    {"shell", shell},
    {"sbpl", sbpl},
    {"loader_cache", loader_cache},
    {"ssh", ssh},
    {"request", fuzz_request},
    {"conversation", fuzz_conversation},
    {"dns", fuzz_dns},
    {"opening", fuzz_opening},
    {"proxy_settings", fuzz_proxy_settings},
    {"certificates", fuzz_certificates},
    {"signature", fuzz_signature},
    {"markdown", fuzz_markdown},
    {"scratch_record", fuzz_scratch_record},
    {"scratch_journal", fuzz_scratch_journal},
    {"scratch_archive", fuzz_scratch_archive},
    {"lfs_pointers", fuzz_lfs_pointers},
    {"rule_matching", fuzz_rule_matching},
    {"served_request", fuzz_served_request},
    {"served_lines", fuzz_served_lines},
    {"control_lines", fuzz_control_lines},
    {"hook_input", fuzz_hook_input},
    {"hook_event", fuzz_hook_event},
    {"hook_settings", fuzz_hook_settings},
    {"command_output", fuzz_command_output},
    {"launcher_request", fuzz_launcher_request},
    {"session_record", fuzz_session_record},
    {"status_line", fuzz_status_line},
    {0},
};

bool fuzz_run(const struct fuzz_target *target, const void *bytes, size_t size)
{
    struct arena arena = {0};
    struct report report = report_start(&arena, "bulle");
    char *text = memcpy(arena_allocate(&arena, size + 1, 1), bytes, size);
    bool accepted = target->accepts(&report, &(struct source){"input", text, size, false});
    arena_release(&arena);
    return accepted;
}

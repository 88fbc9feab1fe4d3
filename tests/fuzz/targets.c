#include "tests/fuzz/targets.h"

#include "compiler/audit/dump.h"
#include "compiler/model/calls.h"
#include "compiler/resolve/loader_cache.h"
#include "grammar/bubble/bubble.h"
#include "grammar/dotenv/dotenv.h"
#include "grammar/entry/entry.h"
#include "grammar/rules/rules.h"
#include "grammar/sbpl/sbpl.h"
#include "grammar/shell/shell.h"
#include "grammar/ssh/ssh.h"
#include "grammar/toml/toml.h"
#include "stub/blob/sha256.h"
#include "stub/system/gitconfig/gitconfig.h"
#include "tests/fuzz/proxy_targets.h"

static void require(bool promise)
{
    if (!promise)
        abort();
}

static bool explained(const struct report *report, bool accepted)
{
    require(accepted == !report->errors);
    return accepted;
}

/* The input is a blob without its checksum. That and the length are repaired. */
static bool blob(struct report *report, const struct source *source)
{
    struct blob opened;
    struct blob_error error;
    struct decoded decoded;
    uint32_t size = (uint32_t)source->size + BLOB_TRAILER_SIZE;
    uint8_t *bytes = memcpy(arena_allocate(report->arena, size, 1), source->text, source->size);
    memcpy(bytes + BLOB_HEADER_SIZE - sizeof size, &size, sizeof size);
    sha256(bytes, source->size, bytes + source->size);
    if (!blob_open(&opened, bytes, size, &error))
        return false;
    decoded_from_blob(report->arena, source->name, &opened, &decoded);
    if (decoded.problem || !calls_validate(report, &decoded))
        return false;
    dump_text(&report->text, &decoded);
    return true;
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
    return loader_cache_find(report->arena, source->text, source->size, "libx.so").count;
}

const struct fuzz_target fuzz_targets[] = {
    {"blob", blob},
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
    {0},
};

bool fuzz_run(const struct fuzz_target *target, const void *bytes, size_t size)
{
    struct arena arena = {0};
    struct report report = report_start(&arena, "fuzz");
    char *text = memcpy(arena_allocate(&arena, size + 1, 1), bytes, size);
    bool accepted = target->accepts(&report, &(struct source){"input", text, size, false});
    arena_release(&arena);
    return accepted;
}

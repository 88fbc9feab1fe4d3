/* bulle profiles: lists them, and installs them all or not at all. */
#include "compiler/bulle/commands.h"
#include "compiler/bulle/fetch.h"
#include "compiler/bulle/show/summary.h"
#include "compiler/cli/policy_request.h"
#include "compiler/host/write.h"
#include "compiler/source/catalog.h"
#include "stub/system/status.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static void list(struct host *host, const struct config *config)
{
    struct buffer text = {.arena = host->arena};
    text_list names = catalog_names(host, config);
    LIST_EACH (name, &names)
        buffer_add_line(&text, "%s", *name);
    write_output(host, &text);
}

/* For both systems, and without looking for its files, which may be installed later. */
static bool validate(struct host *host, const struct command_line *line,
                     const struct config *config, const char *name)
{
    static const enum blob_target targets[] = {BLOB_LINUX_X86_64, BLOB_MACOS};
    struct policy_request *alone =
        policy_request_new(host->arena, config, (struct blob_use){.is_only_examined = true});
    struct command_line variables = {0};
    LIST_EACH (flag, &line->flags)
        if (flag->option->key == SETTING_VAR)
            LIST_PUSH(host->arena, &variables.flags, *flag);
    alone->flags = command_line_layer(host->arena, &variables);
    alone->profiles = name;
    alone->portable = true;
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        struct policy policy;
        struct resolution resolution;
        alone->target = targets[i];
        if (!policy_merge(host, alone, &policy) || !resolve(host, &policy, &resolution))
            return false;
    }
    return true;
}

static bool admit(struct host *host, const struct command_line *line, struct config *config,
                  const fetched_list *profiles)
{
    bool valid = true;
    LIST_EACH (profile, profiles) {
        struct layer *layer =
            layer_new(host->arena, LAYER_PROFILE, profile->name, profile->source.name);
        valid &= catalog_parse(host->report, &profile->source, layer);
        LIST_PUSH(host->arena, &config->pending, layer);
    }
    LIST_EACH (profile, profiles)
        valid = valid && validate(host, line, config, profile->name);
    LIST_EACH (profile, profiles) {
        bool would_merge =
            catalog_built_in(profile->name) && !catalog_yields_to_user(profile->name);
        if (command_line_has(line, OPTION_FORCE) ||
            !(would_merge || catalog_has_own(host, config, profile->name)))
            continue;
        valid = report_error(host->report, NOWHERE,
                             "a profile named \"%s\" already exists; --force %s", profile->name,
                             would_merge ? "adds this one's grants to the built-in one"
                                         : "replaces it");
    }
    return valid;
}

struct swap {
    const char *path, *fresh, *former; /* the former file, under a second name */
    bool done;
};

static bool prepare(struct host *host, const struct fetched *profile, struct swap *swap)
{
    if (!(swap->fresh = write_beside(host, swap->path, profile->source.text, profile->source.size)))
        return false;
    const char *former = text_concat(host->arena, swap->fresh, "~");
    swap->former = linkat(AT_FDCWD, swap->path, AT_FDCWD, former, 0) == 0 ? former : NULL;
    return swap->former || errno == ENOENT ||
           report_failure(host->report, STATUS_SETUP, NOWHERE, "cannot replace %s: %s", swap->path,
                          strerror(errno));
}

static void finish(const struct swap *swap, bool committed)
{
    if (swap->done && !committed && (!swap->former || rename(swap->former, swap->path) < 0))
        unlink(swap->path);
    if (swap->fresh && !swap->done)
        unlink(swap->fresh);
    if (swap->former)
        unlink(swap->former);
}

/* Everything is written before anything is renamed, and a failed rename undoes those before it. */
static bool store(struct host *host, const struct config *config, const fetched_list *profiles)
{
    struct swap *swaps = arena_allocate(host->arena, profiles->count, sizeof *swaps);
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    bool whole = write_directories(host, path_join(host->arena, config->directory, "profiles"));
    for (size_t i = 0; i < profiles->count && whole; i++) {
        swaps[i].path = catalog_file(host, config, profiles->items[i].name);
        whole = prepare(host, &profiles->items[i], &swaps[i]);
    }
    for (size_t i = 0; i < profiles->count && whole; i++)
        whole = swaps[i].done =
            rename(swaps[i].fresh, swaps[i].path) == 0 ||
            report_failure(host->report, STATUS_SETUP, NOWHERE, "cannot write %s: %s",
                           swaps[i].path, strerror(errno));
    for (size_t i = 0; i < profiles->count; i++)
        finish(&swaps[i], whole);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return whole;
}

static void install(struct host *host, const struct command_line *line, struct config *config,
                    const char *origin)
{
    fetched_list profiles = {0};
    struct buffer text = {.arena = host->arena};
    if (!config->directory) {
        report_error(host->report, NOWHERE,
                     "there is nowhere to install to: set HOME, or give --config DIR");
        return;
    }
    if (!fetch_profiles(host, origin, &profiles) || !admit(host, line, config, &profiles) ||
        !store(host, config, &profiles)) {
        report_hint(host->report, "nothing was installed");
        return;
    }
    LIST_EACH (layer, &config->pending) {
        buffer_add_line(&text, "installed %s as %s:", (*layer)->name,
                        catalog_file(host, config, (*layer)->name));
        show_layer(&text, *layer, NULL);
    }
    write_output(host, &text);
}

int command_profiles(struct host *host, struct command_line *line)
{
    struct config config;
    const char *directory = command_line_value(line, OPTION_CONFIG),
               *origin = command_line_value(line, OPTION_OLD_INSTALL);
    const char *action = command_line_take_word(host->arena, line);
    if (action && text_equal(action, "install") && line->positionals.count == 1) {
        origin = line->positionals.items[0];
    } else if (line->positionals.count || (action && !text_equal(action, "list"))) {
        line->command = COMMAND_PROFILES;
        command_line_misused(host->report, line);
        return 0;
    }
    if (origin && directory && !host_exists(host_follow(host, directory).kind))
        config_locate(host, directory, &config);
    else if (!config_load(host, directory, &config))
        return 0;
    if (origin)
        install(host, line, &config, origin);
    else
        list(host, &config);
    return 0;
}

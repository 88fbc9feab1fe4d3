/* bulle profiles: lists them, and installs them all or not at all. */
#include "compiler/driver/driver.h"
#include "compiler/driver/fetch.h"
#include "compiler/host/write.h"
#include "compiler/show/view.h"
#include "compiler/source/catalog.h"
#include "stub/status.h"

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
static bool validate(struct host *host, const struct request *request, const struct config *config,
                     const char *name)
{
    static const enum blob_target targets[] = {BLOB_LINUX_X86_64, BLOB_MACOS};
    struct request alone = {.flags = layer_new(host->arena, LAYER_FLAGS, "", "")};
    LIST_EACH (flag, &request->flags->settings)
        if (flag->key == SETTING_VAR)
            LIST_PUSH(host->arena, &alone.flags->settings, *flag);
    LIST_PUSH(host->arena, &alone.flags->settings,
              (struct setting){SETTING_PROFILE, .value = name, .layer = alone.flags});
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        struct policy policy;
        struct resolution resolution;
        if (!policy_merge_for(host, &alone, config, targets[i], &policy))
            return false;
        policy.portable = true;
        if (!resolve(host, &policy, PURPOSE_SHOW, &resolution))
            return false;
    }
    return true;
}

static bool admit(struct host *host, const struct request *request, struct config *config,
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
        valid = valid && validate(host, request, config, profile->name);
    LIST_EACH (profile, profiles) {
        if (request_has(request, SETTING_FORCE) || !catalog_has(host, config, profile->name))
            continue;
        valid = report_error(host->report, NOWHERE,
                             "a profile named \"%s\" already exists; --force %s", profile->name,
                             catalog_built_in(profile->name)
                                 ? "adds this one's grants to the built-in one"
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

static void install(struct host *host, const struct request *request, struct config *config,
                    const char *origin)
{
    fetched_list profiles = {0};
    struct buffer text = {.arena = host->arena};
    if (!config->directory) {
        report_error(host->report, NOWHERE,
                     "there is nowhere to install to: set HOME, or give --config DIR");
        return;
    }
    if (!fetch_profiles(host, origin, &profiles) || !admit(host, request, config, &profiles) ||
        !store(host, config, &profiles)) {
        report_hint(host->report, "nothing was installed");
        return;
    }
    LIST_EACH (layer, &config->pending) {
        buffer_add_line(&text, "installed %s as %s:", (*layer)->name,
                        catalog_file(host, config, (*layer)->name));
        view_add_layer(&text, *layer, NULL);
    }
    write_output(host, &text);
}

int driver_profiles(struct host *host, struct request *request)
{
    struct config config;
    const char *directory = layer_value(request->flags, SETTING_CONFIG),
               *origin = layer_value(request->flags, SETTING_OLD_INSTALL);
    const char *action = request_take_word(host->arena, request);
    if (action && text_equal(action, "install") && request->positionals.count == 1) {
        origin = request->positionals.items[0];
    } else if (request->positionals.count || (action && !text_equal(action, "list"))) {
        request->command = COMMAND_PROFILES;
        request_misused(host->report, request);
        return 0;
    }
    if (origin && directory &&
        !host_exists(host_walk(host, "/", host_absolute(host, directory)).kind))
        config_locate(host, directory, &config);
    else if (!config_load(host, directory, &config))
        return 0;
    if (origin)
        install(host, request, &config, origin);
    else
        list(host, &config);
    return 0;
}

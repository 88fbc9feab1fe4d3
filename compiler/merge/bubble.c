/* What every bubble has, and its workspace folders. */
#include "compiler/merge/bubble.h"

#include "compiler/host/roots.h"
#include "compiler/merge/stages.h"
#include "compiler/source/folders.h"
#include "grammar/entry/entry.h"
#include "stub/blob/places.h"
#include "stub/system/status.h"

#include <fnmatch.h>

#define VAR_TMP "/var/tmp"

void bubble_set(struct bubble *bubble, enum setting_key key, const char *value,
                struct location where)
{
    LIST_PUSH(
        bubble->arena, &bubble->layer->settings,
        (struct setting){key, PLATFORM_ANY,
                         setting_rights(key) ? setting_rights_name(setting_rights(key)) : "env",
                         value, where, bubble->layer});
}

void bubble_step(struct bubble *bubble, enum blob_view kind, const char *path,
                 struct location where)
{
    LIST_PUSH(bubble->arena, &bubble->policy->view,
              (struct view_step){kind, path, bubble->layer, bubble->layer->settings.count, where});
}

void bubble_bind(struct bubble *bubble, enum setting_key key, const char *source,
                 const char *destination, struct location where)
{
    bubble_step(bubble, BLOB_VIEW_BIND, destination, where);
    bubble_set(bubble, key, source, where);
}

void bubble_make_way_for_link(struct bubble *bubble, const char *path)
{
    struct policy *policy = bubble->policy;
    size_t kept = 0;
    if (!path_within(path, VAR_TMP))
        return;
    LIST_EACH (step, &policy->view)
        if (step->kind != BLOB_VIEW_MEMORY || !text_equal(step->path, VAR_TMP))
            policy->view.items[kept++] = *step;
    policy->view.count = kept;
}

static void add_link(struct bubble *bubble, enum blob_view kind, const char *target,
                     const char *path)
{
    bubble_step(bubble, kind, target, NOWHERE);
    bubble_step(bubble, BLOB_VIEW_LINK, path, NOWHERE);
}

static void add_system(struct bubble *bubble)
{
    static const char *const binds[] = {"/usr",   "/etc",    "/lib", "/lib32",
                                        "/lib64", "/libx32", "/sys"};
    static const char *const memory[] = {"/tmp", VAR_TMP, "/run", "~", "?$XDG_RUNTIME_DIR"};
    for (size_t i = 0; i < COUNT_OF(binds); i++)
        if (host_exists(host_examine(bubble->host, binds[i])->kind))
            bubble_bind(bubble, SETTING_ROX, text_concat(bubble->arena, "?", binds[i]), binds[i],
                        NOWHERE);
    add_link(bubble, BLOB_VIEW_TEXT, "usr/bin", "/bin");
    add_link(bubble, BLOB_VIEW_TEXT, "usr/sbin", "/sbin");
    bubble_step(bubble, BLOB_VIEW_DEVICES, "/dev", NOWHERE);
    bubble_step(bubble, BLOB_VIEW_PROC, "/proc", NOWHERE);
    for (size_t i = 0; i < COUNT_OF(memory); i++)
        bubble_step(bubble, BLOB_VIEW_MEMORY, memory[i], NOWHERE);

    const struct host_file *resolver = host_examine(bubble->host, "/etc/resolv.conf");
    const char *target =
        resolver->kind == HOST_LINK
            ? path_tidy(bubble->arena, path_join(bubble->arena, "/etc", resolver->target))
            : "/etc";
    if (!path_within("/etc", target) && !path_within("/usr", target))
        bubble_bind(bubble, SETTING_RO, "?/etc/resolv.conf", entry_escape(bubble->arena, target),
                    NOWHERE);
    bubble_set(bubble, SETTING_ENV, "HOME,LANG,LOGNAME,PATH,SHELL,TERM,USER,XDG_RUNTIME_DIR",
               NOWHERE);
}

static bool gather_folders(struct bubble *bubble, const text_list *paths, folder_list *folders)
{
    struct host *host = bubble->host;
    LIST_EACH (path, paths) {
        struct host_walk walk = host_follow(host, *path);
        if (walk.kind == HOST_DIRECTORY || fnmatch("*.code-workspace", *path, FNM_CASEFOLD) != 0) {
            LIST_PUSH(host->arena, folders, (struct folder){walk.real, NULL, walk.links});
            continue;
        }
        if (!folders_read(host, *path, bubble->strict, folders))
            return false;
        /* The file chooses the next run's folders, so this run must not edit it. */
        bubble_set(
            bubble, SETTING_PROTECT,
            text_concat(host->arena, "?", entry_escape(host->arena, host_absolute(host, *path))),
            NOWHERE);
    }
    return true;
}

static bool add_folder(struct bubble *bubble, const struct roots *roots,
                       const struct folder *folder)
{
    const char *entry = entry_escape(bubble->arena, folder->path);
    if (host_walk(bubble->host, "/", folder->path).kind != HOST_DIRECTORY)
        return report_failure(bubble->host->report, STATUS_POLICY, NOWHERE,
                              "the workspace \"%s\" is not a directory", folder->path);
    if (roots_is_too_wide(roots, folder->path))
        return report_failure(
            bubble->host->report, STATUS_POLICY, NOWHERE,
            "refusing %s as the workspace: it is /, your home directory or above it", folder->path);
    if (bubble->policy->workspace)
        bubble_set(bubble, SETTING_RWX, entry, NOWHERE);
    else
        bubble->policy->workspace = folder->path;
    return true;
}

static bool add_folders(struct bubble *bubble, const struct bubble_request *request)
{
    struct roots roots;
    folder_list folders = {0};
    bool links = request->links_folders, from_file = false;
    roots_bind(bubble->host, NULL, &roots);
    if (!gather_folders(bubble, &request->folders, &folders))
        return false;
    const char *ancestor = folders.count ? folders.items[0].path : "/";
    LIST_EACH (folder, &folders) {
        policy_trust_links(bubble->arena, &bubble->policy->links, &folder->links,
                           text_concat(bubble->arena, "the folder ", folder->path));
        if (!add_folder(bubble, &roots, folder))
            return false;
        while (!path_within(ancestor, folder->path))
            ancestor = path_parent(bubble->arena, ancestor);
        from_file |= folder->name != NULL;
        if (folder->name && links)
            add_link(bubble, BLOB_VIEW_TARGET, entry_escape(bubble->arena, folder->path),
                     text_concat(bubble->arena, "~/workspace/",
                                 entry_escape(bubble->arena, folder->name)));
    }
    if (from_file)
        bubble_step(bubble, BLOB_VIEW_START,
                    links ? "~/workspace" : entry_escape(bubble->arena, ancestor), NOWHERE);
    return true;
}

const struct layer *merge_bubble_defaults(struct host *host, const struct config *config)
{
    const struct layer *all = config->defaults;
    struct layer *kept = layer_new(host->arena, all->kind, all->name, all->file);
    const struct setting *mode = layer_find(all, SETTING_SANDBOX);
    mode = mode ? mode : layer_find(config->top, SETTING_SANDBOX);
    if (mode && text_equal(mode->value, "read-only"))
        report_warning(host->report, mode->where,
                       "a bubble takes no mode, so its folders are writable");
    LIST_EACH (setting, &all->settings)
        if (setting_has_trait(setting->key, TRAIT_RESTRICTS))
            LIST_PUSH(host->arena, &kept->settings, *setting);
    return kept;
}

bool merge_bubble(struct host *host, struct policy *policy)
{
    const struct policy_request *request = policy->request;
    const char *file = request->bubble.file;
    struct bubble bubble = {
        host, host->arena, policy,
        layer_new(host->arena, LAYER_PROFILE, "bubble", *file == '/' ? path_name(file) : file),
        request->strict};
    if (policy->portable || layer_find(request->flags, SETTING_PROFILE) ||
        layer_find(request->flags, SETTING_SANDBOX) ||
        layer_find(request->overrides, SETTING_PROFILE) ||
        layer_find(request->overrides, SETTING_SANDBOX))
        return report_error(host->report, NOWHERE,
                            "a bubble is compiled for this machine, and takes no profile, "
                            "--sandbox, --portable or --target");
    policy->profiles = "default";
    bubble_set(&bubble, SETTING_WORKSPACE_EXEC, "true", NOWHERE);
    add_system(&bubble);
    if (!bubble_read_config(&bubble, file, request->bubble.file_may_be_missing) ||
        !add_folders(&bubble, &request->bubble))
        return false;
    bubble_step(&bubble, BLOB_VIEW_PROFILE, "/etc/profile", NOWHERE);
    LIST_PUSH(host->arena, &policy->layers, bubble.layer);
    return true;
}

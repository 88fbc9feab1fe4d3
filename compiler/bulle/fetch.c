#include "compiler/bulle/fetch.h"

#include "compiler/host/run.h"
#include "compiler/host/write.h"
#include "compiler/source/catalog.h"
#include "stub/system/status.h"

static bool read_profile(struct host *host, const char *path, const char *label,
                         fetched_list *profiles)
{
    struct fetched profile = {.name = catalog_name_of(host->arena, path_name(path))};
    if (!profile.name)
        return report_error(host->report, NOWHERE,
                            "%s: a profile's file is NAME.toml, with no comma or = in NAME", label);
    int error = host_read(host, path, HOST_LARGEST_TEXT, &profile.source);
    if (error)
        return host_report_unreadable(host, STATUS_USAGE, label, error, HOST_LARGEST_TEXT);
    profile.source.name = label;
    LIST_PUSH(host->arena, profiles, profile);
    return true;
}

/* `clone` is where a stranger's repository was checked out, or NULL. Its links must stay inside it,
 * or an error message could quote any file of the user's. */
static bool read_directory(struct host *host, const char *directory, const char *label,
                           const char *clone, fetched_list *profiles)
{
    text_list names = host_list(host, directory);
    LIST_EACH (name, &names) {
        const char *path = path_join(host->arena, directory, *name),
                   *shown = path_join(host->arena, label, *name);
        if (**name == '.' || !text_ends_with(*name, ".toml"))
            continue;
        if (clone && !path_within(clone, host_walk(host, "/", path).real))
            return report_error(host->report, NOWHERE, "%s is a link out of its repository", shown);
        if (!read_profile(host, path, shown, profiles))
            return false;
    }
    return profiles->count || report_error(host->report, NOWHERE, "%s holds no .toml file", label);
}

static bool has(struct host *host, const char *directory, const char *name)
{
    return host_exists(host_follow(host, path_join(host->arena, directory, name)).kind);
}

static bool read_repository(struct host *host, const char *top, const char *below,
                            const char *label, const char *clone, fetched_list *profiles)
{
    if (!*below && has(host, top, ".git") && has(host, top, "profiles/.")) {
        below = "profiles";
        label = path_join(host->arena, label, below);
    }
    return read_directory(host, path_join(host->arena, top, below), label, clone, profiles);
}

static bool read_clone(struct host *host, const char *address, const char *below, const char *label,
                       fetched_list *profiles)
{
    const char *git = run_find(host, host_variable(host, "PATH"), "git");
    const char *temporary = git ? write_temporary_directory(host) : NULL;
    if (!temporary)
        return !git && report_failure(host->report, STATUS_SETUP, NOWHERE,
                                      "%s needs git, which is not installed", label);
    const char *clone = host_walk(host, "/", temporary).real;
    const char *words[] = {git,          "clone", "--quiet", "--depth=1",
                           "--no-local", "--",    address,   clone};
    bool read =
        run_program(host, &(struct run){{words, COUNT_OF(words), 0}, .output_to_error = true}) == 0
            ? read_repository(host, clone, below, label, clone, profiles)
            : report_failure(host->report, STATUS_SETUP, NOWHERE, "git could not clone %s",
                             address);
    return write_remove_tree(host, temporary) && read;
}

static bool read_github(struct host *host, const char *origin, fetched_list *profiles)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    const char *path = origin + strlen("github:");
    size_t owner = strspn(path, plain),
           name = path[owner] == '/' ? strspn(path + owner + 1, plain) : 0, size = owner + 1 + name;
    if (!owner || !name || (path[size] && path[size] != '/') || strstr(path, ".."))
        return report_error(host->report, NOWHERE,
                            "%s: expected github:owner/repo or github:owner/repo/directory",
                            origin);
    const char *address = text_format(host->arena, "https://github.com/%.*s", (int)size, path);
    return read_clone(host, address, path + size + strspn(path + size, "/"), origin, profiles);
}

bool fetch_profiles(struct host *host, const char *origin, fetched_list *profiles)
{
    if (text_starts_with(origin, "github:"))
        return read_github(host, origin, profiles);
    bool bare = has(host, origin, "HEAD") && has(host, origin, "objects/.");
    if (bare || text_starts_with(origin, "file://"))
        return read_clone(host, origin, "", origin, profiles);
    if (*origin && has(host, origin, "."))
        return read_repository(host, origin, "", origin, NULL, profiles);
    if (*origin && has(host, origin, ""))
        return read_profile(host, origin, origin, profiles);
    return report_error(host->report, NOWHERE, "%s: there is no such file or directory", origin);
}

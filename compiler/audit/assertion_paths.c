#include "compiler/audit/assertion_paths.h"

#include "stub/blob/places.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

text_list assertion_paths_for_any_user(struct arena *arena, const struct evaluator *evaluator,
                                       struct place place)
{
    static const char *const homes[] = {"/home/\n", "/root", "/Users/\n", "/var/home/\n"};
    const char *in_home = place.root == BLOB_ROOT_HOME
                              ? ""
                              : places_xdg_default(evaluator->decoded->blob.target, place.root);
    text_list paths = {0};
    if (place.root == BLOB_ROOT_SYSTEM)
        LIST_PUSH(arena, &paths, "/");
    if (place.root == BLOB_ROOT_RUNTIME)
        LIST_PUSH(arena, &paths, "/run/user/\n");
    for (size_t i = 0; in_home && i < COUNT_OF(homes); i++)
        LIST_PUSH(arena, &paths, path_join(arena, homes[i], in_home));
    LIST_EACH (path, &paths)
        *path = path_tidy(arena, path_join(arena, *path, place.path));
    return paths;
}

static void follow_symlink(struct link_search *search, const char *link)
{
    struct host_walk walk = host_walk(search->evaluator->host, "/", link);
    /* A link to /dev/null is the usual way to switch a file off. */
    if (text_equal(walk.real, "/dev/null") || path_within(search->top, walk.real) ||
        !table_add(search->arena, &search->targets, walk.real))
        return;
    LIST_PUSH(search->arena, &search->found, (struct linked_path){walk.real, .link = link});
    LIST_PUSH(search->arena, &search->pending, walk.real);
}

/* A rule on a file holds under each of its names. */
static void follow_hard_link(struct link_search *search, const char *path,
                             const struct stat *status)
{
    const uint64_t identity[2] = {(uint64_t)status->st_dev, status->st_ino};
    const struct bound_rule *rule =
        table_find(&search->evaluator->by_file, (const char *)identity, sizeof identity);
    for (; rule; rule = rule->same_file)
        if (!text_equal(rule->path, path))
            LIST_PUSH(search->arena, &search->found,
                      (struct linked_path){rule->path, path, .is_hard = true});
}

static void list_directory(struct link_search *search, const char *path, const struct stat *status)
{
    DIR *directory = access(path, X_OK) == 0 ? opendir(path) : NULL;
    if (!directory) {
        /* Another user's stays closed to the command too. */
        if (status->st_uid == geteuid())
            LIST_PUSH(search->arena, &search->unread, path);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            LIST_PUSH(search->arena, &search->pending,
                      text_format(search->arena, "%s/%s", path[1] ? path : "", entry->d_name));
    closedir(directory);
}

static void visit(struct link_search *search, const char *path)
{
    static const char *const made_by_kernel[] = {"/proc", "/sys", "/dev", NULL};
    struct stat status;
    if ((path_within_any(made_by_kernel, path) && !path_within("/dev/shm", path)) ||
        lstat(path, &status) < 0)
        return;
    if (S_ISLNK(status.st_mode))
        follow_symlink(search, path);
    else if (S_ISDIR(status.st_mode))
        list_directory(search, path, &status);
    else if (S_ISFIFO(status.st_mode))
        LIST_PUSH(search->arena, &search->found, (struct linked_path){path, path, .is_pipe = true});
    if (!S_ISLNK(status.st_mode) && !S_ISDIR(status.st_mode) && status.st_nlink > 1)
        follow_hard_link(search, path, &status);
}

struct link_search link_search_start(const struct evaluator *evaluator, const char *real)
{
    struct link_search search = {evaluator, evaluator->host->arena, .top = real};
    LIST_PUSH(search.arena, &search.pending, real);
    return search;
}

bool link_search_next(struct link_search *search, struct linked_path *next)
{
    while (!search->found.count && search->pending.count)
        visit(search, search->pending.items[--search->pending.count]);
    if (!search->found.count)
        return false;
    *next = search->found.items[--search->found.count];
    return true;
}

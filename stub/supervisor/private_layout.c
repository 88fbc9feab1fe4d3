#include "stub/supervisor/private_layout.h"

#include "stub/blob/names.h"
#include "stub/blob/places.h"
#include "stub/supervisor/mounts.h"
#include "stub/system/beneath.h"
#include "stub/system/containers/path.h"
#include "stub/system/private_places.h"

#include <stdlib.h>
#include <string.h>

/* Room for the parts that no record stands for, and for the links on the way to each root. */
enum { MOST_FIXED_PARTS = 32 + BLOB_ROOT_COUNT * (PLACES_MOST_LINKS + 2) };

struct finder {
    struct launch *launch;
    struct private_layout layout;
    const char *roots[BLOB_ROOT_COUNT]; /* real paths, once asked for */
};

static struct view_part *add(struct finder *finder, enum part_kind kind, const char *path)
{
    struct view_part *part = &finder->layout.parts[finder->layout.count++];
    *part = (struct view_part){kind, .path = path};
    return part;
}

/* NULL if it is no link. */
static const char *read_link(const char *path)
{
    char target[BLOB_PATH_SIZE];
    ssize_t size = readlink(path, target, sizeof target - 1);
    if (size <= 0)
        return NULL;
    target[size] = '\0';
    return make_path("%s", target);
}

static void add_link(struct finder *finder, const char *path)
{
    const char *target = read_link(path);
    if (target)
        add(finder, PART_LINK, path)->text = target;
}

static const char *path_of_descriptor(int descriptor)
{
    const char *path = mounts_path_of(descriptor);
    must(path ? 0 : -1, "find a real path for the private view");
    return path;
}

/* For one that does not exist yet: where it would be made. */
static const char *real_path_of_missing(const char *path)
{
    char *above = make_path("%s", path);
    int directory = -1;
    while (directory < 0 && *above) {
        *strrchr(above, '/') = '\0';
        directory = open(*above ? above : "/", O_ROOT);
    }
    const char *holder = path_of_descriptor(directory);
    close(directory);
    return make_path("%s%s", holder[1] ? holder : "", path + strlen(above));
}

/* A root is shown where it really is, with the links that the environment's name for it passes. */
static const char *find_real_path(struct finder *finder, const struct root *root)
{
    const char *real = root->descriptor < 0 ? real_path_of_missing(root->path)
                                            : path_of_descriptor(root->descriptor);
    struct route_stop *stop = NULL;
    if (strcmp(real, root->path) != 0)
        route_add(&stop, root->path, 0);
    for (; stop; stop = stop->next) {
        if (!stop->target)
            continue;
        char *above = make_path("%s", stop->path), *name = strrchr(above, '/');
        *name++ = '\0';
        int directory =
            (int)must(open(*above ? above : "/", O_ROOT), "examine a symlink's directory");
        const char *holder = path_of_descriptor(directory);
        close(directory);
        add(finder, PART_LINK, make_path("%s/%s", holder[1] ? holder : "", name))->text =
            stop->target;
    }
    return real;
}

/* NULL if the root is not set. */
static const char *real_root(struct finder *finder, enum blob_root which)
{
    const struct root *root = launch_root(finder->launch, which, false);
    if (which == BLOB_ROOT_SYSTEM || which == BLOB_ROOT_WORKSPACE)
        return root->path;
    if (!finder->roots[which] && root->path)
        finder->roots[which] = find_real_path(finder, root);
    return finder->roots[which];
}

static const char *real_path(struct finder *finder, const struct blob_record *record)
{
    const char *root = record->root == BLOB_ROOT_PROCESS ? NULL : real_root(finder, record->root);
    return root && record->size ? make_path("%s/%s", root[1] ? root : "", record->data) : root;
}

static bool stays_fresh(const struct blob *blob, const char *relative)
{
    BLOB_EACH (record, blob, BLOB_PRIVATE)
        if (record.kind == BLOB_PRIVATE_STAYS_FRESH && !record.root &&
            !strcmp(record.data, relative))
            return true;
    return false;
}

static void add_grant(struct finder *finder, const struct blob_record *record)
{
    const char *path = real_path(finder, record);
    /* The view has its own terminals, and all of /proc. */
    if (path && !places_below("/dev/pts", path) && strcmp(path, "/dev/ptmx") != 0 &&
        !places_below("/proc", path))
        add(finder, PART_GRANT, path)->record = *record;
}

/* A directory stays fresh in place of the blob's rule for it, and never of the workspace or of a
 * given path. Those that a launch gives are the last rules. */
static void add_rules(struct finder *finder)
{
    const struct blob *blob = &finder->launch->blob;
    size_t index = 0, stored = blob->counts[BLOB_RULES] - finder->launch->given_count;
    BLOB_EACH (rule, blob, BLOB_RULES)
        if (index++ >= stored || rule.root || !(rule.flags & BLOB_WRITE) ||
            !stays_fresh(blob, rule.data))
            add_grant(finder, &rule);
}

static void add_devices(struct finder *finder)
{
    static const char links[][2][16] = {{"/dev/fd", "/proc/self/fd"},
                                        {"/dev/stdin", "/proc/self/fd/0"},
                                        {"/dev/stdout", "/proc/self/fd/1"},
                                        {"/dev/stderr", "/proc/self/fd/2"},
                                        {"/dev/ptmx", "pts/ptmx"}};
    add(finder, PART_DEVICES, "/dev");
    add(finder, PART_TERMINALS, "/dev/pts");
    for (size_t i = 0; i < sizeof links / sizeof *links; i++)
        add(finder, PART_LINK, links[i][0])->text = links[i][1];
    /* The caller's terminal is not among the view's own, and ttyname finds it under this name. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (isatty(stream)) {
            add(finder, PART_CONSOLE, "/dev/console")->text = path_of_descriptor(stream);
            break;
        }
    }
}

static void add_private_directories(struct finder *finder)
{
    const char *home = real_root(finder, BLOB_ROOT_HOME),
               *runtime = real_root(finder, BLOB_ROOT_RUNTIME);
    for (const char *const *path = private_fresh_directories; *path; path++) {
        struct view_part *part = add(finder, PART_FRESH, *path);
        part->mode = strcmp(*path, "/run") == 0 ? 0755 : 01777;
        part->replaces_grant = stays_fresh(&finder->launch->blob, *path + 1);
    }
    if (runtime)
        add(finder, PART_FRESH, runtime)->mode = 0700;
    if (!home || !home[1])
        return;
    add(finder, PART_HOME, home)->mode = 0700;
    const char *cache = real_root(finder, BLOB_ROOT_CACHE);
    /* If ~/.cache is a link, the kept home needs that name for the link. */
    if (cache)
        add(finder, PART_CACHE, cache)->kept_name =
            read_link(make_path("%s/.cache", home)) ? ".kept-cache" : ".cache";
}

/* Whether the command is passed a variable that puts this root outside home. */
static bool is_named_outside_home(struct launch *launch, enum blob_root root)
{
    struct blob_record decider;
    const char *name = places_xdg_name(root);
    if (!places_variable(launch_environment_of_roots(launch), name) ||
        names_decide(&launch->blob, name, &decider) < 0 || decider.kind != BLOB_ENV_PASS)
        return false;
    const char *named = launch_root(launch, root, false)->path;
    return named && !places_below(launch_root(launch, BLOB_ROOT_HOME, false)->path, named);
}

/* Programs expect to write in these, wherever a link or a variable puts them. */
static void add_kept_roots(struct finder *finder)
{
    static const char names[BLOB_ROOT_COUNT][13] = {[BLOB_ROOT_CONFIG] = ".kept-config",
                                                    [BLOB_ROOT_DATA] = ".kept-data",
                                                    [BLOB_ROOT_STATE] = ".kept-state"};
    const char *home = real_root(finder, BLOB_ROOT_HOME);
    for (enum blob_root root = 0; home && root < BLOB_ROOT_COUNT; root++) {
        if (!*names[root])
            continue;
        const char *real = is_named_outside_home(finder->launch, root) ? real_root(finder, root)
                                                                       : finder->roots[root];
        if (real && !places_below(home, real) && !places_below(real, home))
            add(finder, PART_KEPT, real)->kept_name = names[root];
    }
}

/* A link such as ~/.config must not dangle when nothing is granted behind it, since a program could
 * then neither use that directory nor make it. */
static void add_linked_directories(struct finder *finder)
{
    const char *home = real_root(finder, BLOB_ROOT_HOME);
    const struct view_part *end = finder->layout.parts + finder->layout.count;
    for (const struct view_part *part = finder->layout.parts; home && home[1] && part < end;
         part++) {
        int directory = part->kind == PART_LINK && places_below(home, part->path)
                            ? open(part->path, O_ROOT)
                            : -1;
        if (directory < 0)
            continue;
        const char *real = path_of_descriptor(directory);
        close(directory);
        if (places_below(home, real))
            add(finder, PART_DIRECTORY, real);
    }
}

/* uv puts ~/.local/share/../bin on PATH, which leads nowhere unless the view has ~/.local/share. */
static void add_directories_that_path_leaves(struct finder *finder, const char *search_path)
{
    const char *entry = search_path;
    for (const char *at = search_path; *at; at++) {
        entry = *at == ':' ? at + 1 : entry;
        char left[BLOB_PATH_SIZE - sizeof "/."];
        size_t size = (size_t)(at - entry);
        if (!text_starts_with(at, "/..") || *entry != '/' || size >= sizeof left)
            continue;
        *((char *)memcpy(left, entry, size) + size) = '\0';
        /* A link that a command made must not choose what the next view holds. */
        int directory = launch_open_without_links(finder->launch, make_path("%s/.", left), 0);
        if (directory < 0)
            continue;
        add(finder, PART_DIRECTORY, path_of_descriptor(directory));
        close(directory);
    }
}

/* If the view has a link on the way to it, that leads on to its real path, which is added too. */
static void add_worktree(struct finder *finder, const char *path)
{
    const struct private_layout *layout = &finder->layout;
    for (const struct view_part *part = layout->parts; part < layout->parts + layout->count; part++)
        if (part->kind == PART_LINK && places_below(part->path, path))
            return;
    add(finder, PART_WORKTREE, path);
    add(finder, PART_DIRECTORY, make_path("%s/.git", path[1] ? path : ""));
}

/* Programs and #! lines name these, whichever spelling was granted. */
static void add_system_links(struct finder *finder)
{
    static const char usual[][9] = {"/bin", "/sbin", "/lib", "/lib64", "/var/run"};
    for (size_t i = 0; i < sizeof usual / sizeof *usual; i++)
        add_link(finder, usual[i]);
}

/* The innermost fresh directory that holds a path, or NULL. */
static const char *fresh_directory_of(const struct private_layout *layout, const char *path)
{
    const char *found = NULL;
    for (const struct view_part *part = layout->parts; part < layout->parts + layout->count; part++)
        if (part->kind == PART_FRESH && places_below(part->path, path) &&
            (!found || places_below(found, part->path)))
            found = part->path;
    return found;
}

/* Files cannot be renamed between mounts. A fresh directory is never given up for that. */
static void widen_shared_directory(struct finder *finder, const char *granted)
{
    struct private_layout *layout = &finder->layout;
    const char *workspace = real_root(finder, BLOB_ROOT_WORKSPACE);
    const char *common =
                   path_common_directory(layout->shared ? layout->shared : workspace, granted),
               *fresh = fresh_directory_of(layout, workspace);
    if (!places_below(workspace, granted) && fresh == fresh_directory_of(layout, granted) &&
        !(fresh && !strcmp(fresh, common)) &&
        mounts_number_at(granted) == mounts_number_at(workspace) &&
        mounts_number_at(common) == mounts_number_at(workspace))
        layout->shared = common;
}

static int compare_parts(const void *left, const void *right)
{
    const struct view_part *one = left, *other = right;
    int order = path_compare(one->path, other->path);
    return order ? order : (int)one->kind - (int)other->kind;
}

struct private_layout private_layout_find(struct launch *launch, const struct path_list *worktrees)
{
    const struct blob *blob = &launch->blob;
    struct finder finder = {.launch = launch};
    size_t most = blob->counts[BLOB_RULES] + blob->counts[BLOB_SOCKETS];
    const char *search_path =
        launch->environment ? places_variable(launch->environment, "PATH") : NULL;
    for (const char *at = search_path; at && (at = strstr(at, "/..")); at++)
        most++;
    for (const struct path_list *entry = worktrees; entry; entry = entry->next)
        most += 2;
    /* Each link may bring the directory that it leads to. */
    most += 2 * (blob->counts[BLOB_PRIVATE] + MOST_FIXED_PARTS);
    finder.layout.parts = reserve(most * sizeof(struct view_part));
    add(&finder, PART_PROCESSES, "/proc");
    add(&finder, PART_DIRECTORY, real_root(&finder, BLOB_ROOT_WORKSPACE));
    add_private_directories(&finder);
    add_devices(&finder);
    add_system_links(&finder);
    BLOB_EACH (record, blob, BLOB_PRIVATE) {
        bool is_path = record.kind == BLOB_PRIVATE_LINK || record.kind == BLOB_PRIVATE_SHARES_MOUNT;
        const char *path = is_path ? real_path(&finder, &record) : NULL;
        if (path && record.kind == BLOB_PRIVATE_LINK)
            add_link(&finder, path);
        else if (path)
            widen_shared_directory(&finder, path);
    }
    if (finder.layout.shared)
        add(&finder, PART_SHARED, finder.layout.shared);
    add_rules(&finder);
    BLOB_EACH (socket, blob, BLOB_SOCKETS)
        add_grant(&finder, &socket);
    add_kept_roots(&finder);
    add_linked_directories(&finder);
    if (search_path)
        add_directories_that_path_leaves(&finder, search_path);
    for (; worktrees; worktrees = worktrees->next)
        add_worktree(&finder, worktrees->path);
    qsort(finder.layout.parts, finder.layout.count, sizeof(struct view_part), compare_parts);
    return finder.layout;
}

bool private_layout_grants(const struct private_layout *layout, const char *directory)
{
    bool is_granted = false;
    for (const struct view_part *part = layout->parts; part < layout->parts + layout->count; part++)
        if ((part->kind == PART_GRANT || part->replaces_grant) &&
            places_below(part->path, directory))
            is_granted = part->kind == PART_GRANT;
    return is_granted;
}

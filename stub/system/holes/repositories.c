/* What git would read as settings, or run, for each repository in a workspace. The files that say
 * so may be hostile. Each can only add a path, and one that cannot be understood stops the launch.
 */
#include "stub/system/holes/repositories.h"

#include "stub/system/containers/path.h"
#include "stub/system/files.h"
#include "stub/system/gitconfig/gitconfig.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { DEEPEST_MODULE = 64, MOST_INCLUDES = 1000, LARGEST_SETTINGS = 16 << 20 };

/* The keys whose value is a command line. An empty section or key stands for any. */
static const struct {
    char section[12], key[20];
} command_keys[] = {
    {"", "cmd"},
    {"", "command"},
    {"", "driver"},
    {"", "editor"},
    {"", "helper"},
    {"", "program"},
    {"", "textconv"},
    {"", "receivepack"},
    {"", "uploadpack"},
    {"core", "askpass"},
    {"core", "gitproxy"},
    {"core", "fsmonitor"},
    {"core", "pager"},
    {"core", "sshcommand"},
    {"diff", "external"},
    {"difftool", "path"},
    {"mergetool", "path"},
    {"filter", ""},
    {"pager", ""},
    {"interactive", "difffilter"},
    {"core", "alternaterefscommand"},
    {"gpg", "defaultkeycommand"},
    {"gc", "recentobjectshook"},
};

struct finder {
    const struct hole_visitor *visitor;
    struct arena *arena;
    struct table repositories; /* "GIT-DIRECTORY\nTOP" of each that has been seen */
    struct table modules;      /* real directories that have been searched for submodules */
    struct table places;       /* by path */
    struct table words;        /* of commands, as paths */
    struct table settings;     /* by real path */
};

/* Where a path leads. */
struct place_found {
    const struct finder *finder;
    bool is_known, is_quiet, is_directory;
    const char *real; /* NULL if it is missing */
};

struct file_text {
    const char *name; /* real */
    const char *text; /* has a NUL after it */
    size_t size;
};

struct repository {
    const char *top; /* where its hooks and filters run */
    unsigned includes;
};

static void add_repository(struct finder *finder, const char *path, const char *top, int depth);

static void refuse(const struct finder *finder, const char *path, const char *cause)
{
    finder->visitor->visit(&(struct hole_stop){HOLE_BAD_SETTINGS, path, .rest = cause},
                           finder->visitor->context);
}

/* Git passes over what belongs to another user and is closed, and so may the launch. */
static void report_unread(const struct finder *finder, const char *path)
{
    if (errno == EACCES)
        finder->visitor->visit(&(struct hole_stop){HOLE_UNREADABLE_DIRECTORY, path, .rest = ""},
                               finder->visitor->context);
    else
        refuse(finder, path, strerror(errno));
}

static void take_stop(const struct hole_stop *stop, void *context)
{
    struct place_found *found = context;
    struct hole_stop own = *stop;
    own.only_if_writable = !stop->is_directory;
    if (stop->event == HOLE_FOUND) {
        found->real = text_duplicate(found->finder->arena, stop->path);
        found->is_directory = stop->is_directory;
    }
    if (!found->is_quiet)
        found->finder->visitor->visit(&own, found->finder->visitor->context);
}

static void walk(const struct finder *finder, const char *path, struct place_found *found)
{
    found->finder = finder;
    hole_walk(&(struct hole_visitor){take_stop, found, finder->visitor->write_grants,
                                     finder->visitor->search},
              &(struct blob_record){BLOB_PROTECT, .data = ""}, path);
}

static struct place_found look(const struct finder *finder, const char *path)
{
    struct place_found found = {.is_quiet = true};
    walk(finder, path, &found);
    return found;
}

static const struct place_found *protect(struct finder *finder, const char *path)
{
    struct place_found *found = table_value(finder->arena, &finder->places, path, sizeof *found);
    if (!found->is_known)
        walk(finder, path, found);
    found->is_known = true;
    return found;
}

/* Protects a file and reads it. Its text is NULL if there is none to read. */
static struct file_text read_file(struct finder *finder, const char *path)
{
    struct stat status;
    struct file_text source = {.name = protect(finder, path)->real};
    if (!source.name || (lstat(source.name, &status) == 0 && !S_ISREG(status.st_mode)))
        return source;
    int file = open(source.name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_open = file >= 0 && fstat(file, &status) == 0;
    errno = is_open ? EFBIG : errno;
    if (is_open && status.st_size <= LARGEST_SETTINGS) {
        char *text = arena_allocate(finder->arena, (size_t)status.st_size + 1, 1);
        source.size = (size_t)status.st_size;
        source.text = read(file, text, source.size) == status.st_size ? text : NULL;
    }
    if (!source.text)
        report_unread(finder, source.name);
    if (file >= 0)
        close(file);
    return source;
}

/* A file such as commondir, which holds a label and a path from its own directory. */
static const char *read_pointer(struct finder *finder, const char *path, const char *label)
{
    struct file_text source = read_file(finder, path);
    if (!source.text || !text_starts_with(source.text, label))
        return NULL;
    while (source.size && strchr("\r\n", source.text[source.size - 1]))
        source.size--;
    const char *target = text_copy(finder->arena, source.text, source.size) + strlen(label);
    return path_join(finder->arena, path_parent(finder->arena, path), target);
}

struct names {
    struct arena *arena;
    unsigned type;
    text_list found;
};

static void note_name(const char *name, unsigned type, void *context)
{
    struct names *names = context;
    if (type == names->type || type == DT_LNK || type == DT_UNKNOWN)
        LIST_PUSH(names->arena, &names->found, text_duplicate(names->arena, name));
}

/* The links in a directory, and the entries of one more type. */
static text_list list(const struct finder *finder, const char *path, unsigned type)
{
    struct names names = {finder->arena, .type = type};
    struct place_found found = look(finder, path);
    if (found.is_directory && !files_list_at(AT_FDCWD, found.real, NULL, note_name, &names))
        report_unread(finder, found.real);
    return names.found;
}

/* A hook is often a link to a script in the tree. */
static void protect_hooks(struct finder *finder, const char *path)
{
    const struct place_found *hooks = protect(finder, path);
    text_list links = hooks->is_directory ? list(finder, hooks->real, DT_LNK) : (text_list){0};
    LIST_EACH (name, &links)
        protect(finder, path_join(finder->arena, hooks->real, *name));
}

/* NULL if it starts at a home that is not known. */
static const char *expand(const struct finder *finder, const char *directory, const char *value)
{
    const char *path = gitconfig_expand_path(finder->arena, value, finder->visitor->search->home);
    return path ? path_join(finder->arena, directory, path) : NULL;
}

/* Which word is the script cannot be told, so each that names a file counts. */
static void protect_command(struct finder *finder, const char *top, const char *command)
{
    static const char separators[] = " \t\n\"'`!;&|()<>=";
    while (*(command += strspn(command, separators))) {
        struct stat status;
        const char *word = text_until(finder->arena, command, separators),
                   *path = expand(finder, top, word);
        command += strlen(word);
        if (path && table_add(finder->arena, &finder->words, path) &&
            (stat(path, &status) == 0 ? S_ISREG(status.st_mode) : errno == EACCES))
            protect(finder, path);
    }
}

static bool is_command(const struct gitconfig_entry *entry)
{
    for (size_t i = 0; i < COUNT_OF(command_keys); i++)
        if ((!*command_keys[i].section || text_equal(command_keys[i].section, entry->section)) &&
            (!*command_keys[i].key || text_equal(command_keys[i].key, entry->key)))
            return true;
    return *entry->value == '!';
}

static bool is_key(const struct gitconfig_entry *entry, const char *section, const char *key)
{
    return text_equal(entry->section, section) && text_equal(entry->key, key);
}

static const struct gitconfig *parse_settings(struct finder *finder, const char *path)
{
    void **parsed = table_enter(finder->arena, &finder->settings, path, strlen(path));
    if (*parsed)
        return *parsed;
    struct gitconfig *config = *parsed = ARENA_NEW(finder->arena, struct gitconfig);
    struct file_text source = read_file(finder, path);
    if (source.text)
        *config = gitconfig_parse(finder->arena, source.text, source.size);
    if (config->bad_line)
        refuse(finder, source.name,
               text_format(finder->arena, "line %u is not valid", config->bad_line));
    return config;
}

/* Every include is followed, whatever its condition: a run can change the branch that it tests. */
static void add_settings(struct finder *finder, struct repository *repository, const char *path,
                         int depth)
{
    const struct gitconfig *config = parse_settings(finder, path);
    LIST_EACH (entry, &config->entries) {
        if (!entry->value || !*entry->value || repository->includes > MOST_INCLUDES)
            continue;
        bool is_include = is_key(entry, "include", "path") || is_key(entry, "includeif", "path");
        if (!is_include && !is_key(entry, "core", "hookspath")) {
            if (is_command(entry))
                protect_command(finder, repository->top, entry->value);
            continue;
        }
        const char *named = expand(
            finder, is_include ? path_parent(finder->arena, path) : repository->top, entry->value);
        if (named && !is_include) {
            protect_hooks(finder, named);
        } else if (named && depth < GITCONFIG_DEEPEST_INCLUDE &&
                   ++repository->includes <= MOST_INCLUDES) {
            add_settings(finder, repository, named, depth + 1);
        } else if (named) {
            repository->includes = MOST_INCLUDES + 1;
            refuse(finder, protect(finder, path)->real,
                   text_format(finder->arena, "the include on line %u loops, or is one too many",
                               entry->line));
        }
    }
}

static void add_users_settings(struct finder *finder, struct repository *repository)
{
    const struct hole_search *search = finder->visitor->search;
    LIST_EACH (path, &search->git_settings)
        add_settings(finder, repository, *path, 0);
}

/* A submodule's name may have slashes, so its git directory can be at any depth. That includes
 * below what looks like another's, which a run could have made. */
static void add_modules(struct finder *finder, const char *path, bool is_in_repository, int depth)
{
    static const char *const own_names[] = {"hooks",   "lfs",  "logs",      "modules",
                                            "objects", "refs", "worktrees", NULL};
    const char *real = look(finder, path).real;
    if (!real || !table_add(finder->arena, &finder->modules, real))
        return;
    if (depth > DEEPEST_MODULE) {
        refuse(finder, path, "its submodules are nested too deeply");
        return;
    }
    text_list names = list(finder, path, DT_DIR);
    LIST_EACH (name, &names) {
        if (is_in_repository && text_is_among(*name, own_names))
            continue;
        const char *below = path_join(finder->arena, path, *name);
        bool is_repository = look(finder, path_join(finder->arena, below, "config")).real;
        if (is_repository)
            add_repository(finder, below, NULL, depth + 1);
        add_modules(finder, below, is_repository, depth + 1);
    }
}

static void add_worktree(struct finder *finder, const char *dot_git, int depth)
{
    struct place_found found = look(finder, dot_git);
    const char *directory =
        !found.real || found.is_directory ? dot_git : read_pointer(finder, dot_git, "gitdir: ");
    if (found.real && directory)
        add_repository(finder, directory, path_parent(finder->arena, dot_git), depth);
}

static void add_linked_worktrees(struct finder *finder, const char *common, int depth)
{
    const char *records = path_join(finder->arena, common, "worktrees");
    text_list names = list(finder, records, DT_DIR);
    LIST_EACH (name, &names) {
        const char *record = path_join(finder->arena, records, *name),
                   *dot_git = read_pointer(finder, path_join(finder->arena, record, "gitdir"), "");
        add_repository(finder, record, NULL, depth + 1);
        if (dot_git)
            add_worktree(finder, dot_git, depth + 1);
    }
}

/* A submodule names its own top, which may lie where the search of the tree does not go. */
static void add_named_top(struct finder *finder, const char *directory, int depth)
{
    const struct gitconfig *config =
        parse_settings(finder, path_join(finder->arena, directory, "config"));
    LIST_EACH (entry, &config->entries) {
        const char *top = is_key(entry, "core", "worktree") && entry->value
                              ? look(finder, path_join(finder->arena, directory, entry->value)).real
                              : NULL;
        if (!top)
            continue;
        add_repository(finder, directory, top, depth);
        add_worktree(finder, path_join(finder->arena, top, ".git"), depth + 1);
    }
}

/* With no top, hooks run in the git directory itself. */
static void add_repository(struct finder *finder, const char *path, const char *top, int depth)
{
    /* By this name, so that the links on the way to it are held in place. */
    const char *common = read_pointer(finder, path_join(finder->arena, path, "commondir"), ""),
               *directory = look(finder, path).real;
    if (!directory)
        return;
    struct repository repository = {.top = top ? look(finder, top).real : directory};
    if (!repository.top ||
        !table_add(finder->arena, &finder->repositories,
                   text_format(finder->arena, "%s\n%s", directory, repository.top)))
        return;
    if (depth > DEEPEST_MODULE) {
        refuse(finder, directory, "its submodules or worktrees are nested too deeply");
        return;
    }
    add_users_settings(finder, &repository);
    add_settings(finder, &repository,
                 path_join(finder->arena, common ? common : directory, "config"), 0);
    add_settings(finder, &repository, path_join(finder->arena, directory, "config.worktree"), 0);
    add_modules(finder, path_join(finder->arena, directory, "modules"), false, depth);
    if (common) {
        add_repository(finder, common, NULL, depth + 1);
        return;
    }
    protect_hooks(finder, path_join(finder->arena, directory, "hooks"));
    add_linked_worktrees(finder, directory, depth);
    add_named_top(finder, directory, depth);
}

struct search_for_git {
    struct finder *finder;
    text_list found;
};

/* A .git that is a directory stays writable, so of that search only the failures go further. */
static void take_dot_git(const struct hole_stop *stop, void *context)
{
    struct search_for_git *search = context;
    struct finder *finder = search->finder;
    if (stop->event == HOLE_FOUND)
        LIST_PUSH(finder->arena, &search->found,
                  text_duplicate(finder->arena, stop->link ? stop->link : stop->path));
    else if (stop->event == HOLE_UNREADABLE_DIRECTORY || stop->event == HOLE_FAILED)
        finder->visitor->visit(stop, finder->visitor->context);
}

bool repositories_walk(const struct hole_visitor *visitor, struct blob_record hole,
                       const char *root)
{
    struct finder finder = {visitor, .arena = visitor->search->trees.arena};
    struct search_for_git search = {.finder = &finder};
    hole.flags &= ~(unsigned)BLOB_HOLE_REPOSITORY;
    hole_walk(&(struct hole_visitor){take_dot_git, &search, visitor->write_grants, visitor->search},
              &hole, root);
    /* The hooks of a repository further up may be kept down here. */
    for (const char *above = root; *above && above[1];)
        LIST_PUSH(finder.arena, &search.found,
                  path_join(finder.arena, above = path_parent(finder.arena, above), ".git"));
    add_users_settings(&finder, &(struct repository){.top = root});
    LIST_EACH (dot_git, &search.found)
        add_worktree(&finder, *dot_git, 0);
    return finder.repositories.count;
}

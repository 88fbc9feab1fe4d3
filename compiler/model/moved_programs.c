#include "compiler/model/moved_programs.h"

#include "compiler/host/run.h"
#include "stub/blob/names.h"

enum { MOST_NAMED = 5 };

/* Where `which:` found programs. A bubble's directories are not the host's. */
static text_list stored_directories(const struct evaluator *evaluator)
{
    struct arena *arena = evaluator->host->arena;
    text_list directories = {0};
    LIST_EACH (item, &evaluator->decoded->sections[BLOB_ENVIRONMENT]) {
        if (item->record.kind != BLOB_ENV_SEARCH || evaluator->decoded->blob.counts[BLOB_VIEW])
            continue;
        const char *path = roots_locate(arena, &evaluator->roots, item_place(item));
        if (path)
            LIST_PUSH(arena, &directories, path);
    }
    return directories;
}

static void add(struct arena *arena, moved_program_list *list, const char *what, bool is_certain)
{
    LIST_PUSH(
        arena, list,
        (struct moved_program){
            is_certain ? text_concat(arena, what, "; recompile, or ship a portable blob") : what,
            is_certain});
}

moved_program_list moved_programs_gone(const struct evaluator *evaluator)
{
    struct host *host = evaluator->host;
    moved_program_list moved = {0};
    text_list directories = stored_directories(evaluator);
    LIST_EACH (directory, &directories)
        if (host_walk(host, "/", *directory).kind == HOST_MISSING)
            add(host->arena, &moved,
                text_format(host->arena,
                            "its programs were in %s, which is gone, so others of "
                            "the same names may run",
                            *directory),
                true);
    LIST_EACH (item, &evaluator->decoded->sections[BLOB_COMMAND]) {
        const char *path = item->record.kind == BLOB_PROGRAM
                               ? roots_locate(host->arena, &evaluator->roots, item_place(item))
                               : NULL;
        if (path && !host_walk(host, "/", path).executable)
            add(host->arena, &moved,
                text_format(host->arena, "its command was %s, which is gone", path), true);
    }
    return moved;
}

/* What the command would run for this name, or NULL. */
static const char *first_allowed(const struct evaluator *evaluator, const text_list *directories,
                                 const char *name)
{
    LIST_EACH (directory, directories) {
        const char *path = run_find(evaluator->host, *directory, name);
        if (path && evaluate_path(evaluator, path, BLOB_EXECUTE).allowed)
            return path;
    }
    return NULL;
}

/* `own` is our PATH, and `searched` the command's. It adds one message for all of a directory. */
static void add_passed_over(const struct evaluator *evaluator, const char *directory,
                            const char *own, const text_list *searched, moved_program_list *moved)
{
    struct host *host = evaluator->host;
    struct arena *arena = host->arena;
    text_list names = host_list(host, directory), instead = {0}, ours = text_split(arena, own, ':');
    bool is_certain = false;
    LIST_EACH (name, &names) {
        const char *path = path_join(arena, directory, *name), *found = run_find(host, own, *name);
        const char *other =
            found && text_equal(found, path) ? first_allowed(evaluator, searched, *name) : NULL;
        if (!other || text_equal(host_walk(host, "/", other).real, host_walk(host, "/", path).real))
            continue;
        /* The blob found it in a directory that has left PATH since. */
        is_certain |= !text_list_has(&ours, path_parent(arena, other)) &&
                      !text_list_has(&ours, text_concat(arena, path_parent(arena, other), "/"));
        if (instead.count <= MOST_NAMED)
            LIST_PUSH(arena, &instead, instead.count < MOST_NAMED ? other : "and more");
    }
    if (instead.count)
        add(arena, moved,
            text_format(arena,
                        "PATH finds programs in %s that the blob may not run, so these run in "
                        "their place: %s",
                        directory, text_join(arena, &instead, ", ")),
            is_certain);
}

moved_program_list moved_programs_all(const struct evaluator *evaluator)
{
    struct host *host = evaluator->host;
    struct blob_record decider;
    moved_program_list moved = moved_programs_gone(evaluator);
    const char *own = host_variable(host, "PATH");
    if (!own || evaluator->decoded->blob.counts[BLOB_VIEW] ||
        names_decide(&evaluator->decoded->blob, "PATH", &decider) < 0 ||
        decider.kind != BLOB_ENV_PASS)
        return moved;
    text_list ours = text_split(host->arena, own, ':'),
              searched = text_split(host->arena, own, ':'), stored = stored_directories(evaluator);
    LIST_EACH (directory, &stored)
        LIST_PUSH(host->arena, &searched, *directory);
    LIST_EACH (directory, &ours)
        if (**directory == '/' && !evaluate_path(evaluator, *directory, BLOB_EXECUTE).allowed)
            add_passed_over(evaluator, *directory, own, &searched, &moved);
    return moved;
}

/* A mount needs a target, so a hole that is missing at launch guards nothing. The next best thing
 * is to say, after the run, which of them have come to exist. */
#include "stub/supervisor/hole_record.h"

#include <unistd.h>

enum { MOST_REPORTED = 20 };

struct survey {
    struct launch *launch;
    struct hole_record *record;
    enum blob_hole kind; /* of the hole in hand */
    bool is_first;
    unsigned appeared;
};

static void add_cut(const struct survey *survey, const char *found)
{
    struct hole_record *record = survey->record;
    struct stat status;
    char *path = text_duplicate(&record->arena, found);
    size_t *number = table_value(&record->arena, &record->cut_paths, path, sizeof *number);
    if (!*number) {
        const char *directory =
            text_copy(&record->arena, path, (size_t)(strrchr(path, '/') - path) + 1);
        must(stat(directory, &status), "examine a hole's directory");
        LIST_PUSH(
            &record->arena, &record->cuts,
            (struct cut){path, .directory_path = directory, .directory = identity_of(&status)});
        *number = record->cuts.count;
    }
    record->cuts.items[*number - 1].kind |= survey->kind;
}

static void note_stop(const struct hole_stop *stop, void *context)
{
    struct survey *survey = context;
    struct arena *arena = &survey->record->arena;
    bool is_dangling = stop->event == HOLE_MISSING && stop->link;
    if (stop->event != HOLE_FOUND && !is_dangling)
        return;
    bool is_covered = holes_covers(stop, &survey->launch->writable);
    if (survey->is_first && is_covered && !is_dangling)
        add_cut(survey, stop->path);
    const char *name = text_concat(arena, stop->link ? stop->link : stop->path,
                                   is_dangling ? ", a symlink to nothing yet," : "");
    if (table_add(arena, &survey->record->present, name) && !survey->is_first && is_covered &&
        ++survey->appeared <= MOST_REPORTED)
        say("warning: %s appeared during the run, so it was not guarded; review it before you use "
            "this directory outside the sandbox",
            text_escape(arena, name));
}

static void walk_holes(struct survey *survey)
{
    struct launch *launch = survey->launch;
    const struct hole_visitor visitor = {note_stop, survey, launch->writable,
                                         &survey->record->search};
    BLOB_EACH (hole, &launch->blob, BLOB_HOLES) {
        const char *root = launch_root(launch, hole.root, false)->path;
        struct stat status;
        survey->kind = hole.kind;
        /* Most optional holes are missing, which one call can show. */
        if (root &&
            (hole.flags & BLOB_HOLE_GLOB || lstat(launch_path(launch, &hole), &status) == 0))
            hole_walk(&visitor, &hole, root);
    }
}

/* A path that the launch creates can be covered, so it is made before we look. */
static void find_write_grants(struct launch *launch)
{
    launch->writable.files = reserve(launch->blob.counts[BLOB_RULES] * sizeof(struct identity));
    BLOB_EACH (rule, &launch->blob, BLOB_RULES) {
        struct stat status;
        rule.flags |= rule.flags & BLOB_SKIP_LINK ? BLOB_SKIP_QUIETLY : 0;
        int file = rule.flags & (BLOB_CREATE | BLOB_WRITE) ? launch_open(launch, &rule) : -1;
        if (file < 0)
            continue;
        if (rule.flags & BLOB_WRITE && fstat(file, &status) == 0 && !S_ISCHR(status.st_mode))
            launch->writable.files[launch->writable.count++] = identity_of(&status);
        close(file);
    }
}

static _Noreturn void run_out_of_memory(void)
{
    die(STATUS_SETUP, "out of memory while looking for protected and hidden paths");
}

void appeared_begin(struct launch *launch, struct hole_record *record)
{
    if (!launch->blob.counts[BLOB_HOLES])
        return;
    record->arena.exhausted = run_out_of_memory;
    find_write_grants(launch);
    record->search = hole_search_start(&record->arena, &launch->blob,
                                       launch_root(launch, BLOB_ROOT_HOME, false)->path,
                                       launch_root(launch, BLOB_ROOT_CONFIG, false)->path);
    walk_holes(&(struct survey){launch, record, .is_first = true});
}

void appeared_report(struct launch *launch, struct hole_record *record)
{
    struct survey survey = {launch, .record = record};
    tree_search_begin_pass(&record->search.trees);
    walk_holes(&survey);
    if (survey.appeared > MOST_REPORTED)
        say("warning: and so did %u more protected or hidden paths",
            survey.appeared - MOST_REPORTED);
}

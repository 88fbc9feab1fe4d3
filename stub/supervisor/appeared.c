/* A mount needs a target, so a hole that is missing at launch guards nothing. The next best thing
 * is to say, after the run, which of them have come to exist. */
#include "stub/supervisor/hole_record.h"

enum { MOST_REPORTED = 20 };

struct survey {
    struct hole_record *record;
    unsigned appeared;
};

const char *appeared_note(struct hole_record *record, const struct hole_stop *stop)
{
    bool is_dangling = stop->event == HOLE_MISSING && stop->link;
    if (stop->event != HOLE_FOUND && !is_dangling)
        return NULL;
    char text[BLOB_PATH_SIZE + 32];
    format(text, sizeof text, "%s%s", stop->link ? stop->link : stop->path,
           is_dangling ? ", a symlink to nothing yet," : "");
    if (table_find(&record->found.present, text, strlen(text)))
        return NULL;
    const char *name = text_duplicate(&record->arena, text);
    table_add(&record->arena, &record->found.present, name);
    return name;
}

static void report_if_new(const struct hole_stop *stop, void *context)
{
    struct survey *survey = context;
    const char *name = appeared_note(survey->record, stop);
    if (name && hole_record_covers(survey->record, stop) && ++survey->appeared <= MOST_REPORTED)
        say("warning: %s appeared during the run, so it was not guarded; review it before you use "
            "this directory outside the sandbox",
            text_escape(&survey->record->arena, name));
}

static void report(struct launch *launch, struct hole_record *record, struct hole_search *search)
{
    struct survey survey = {.record = record};
    const struct hole_visitor visitor = {report_if_new, &survey, record->write_grants, search};
    hole_search_forget_paths(search);
    tree_search_begin_pass(&search->trees);
    LIST_EACH (hole, &record->holes) {
        const char *root = launch_root(launch, hole->root, false)->path;
        if (root)
            hole_walk(&visitor, hole, root);
    }
    if (survey.appeared > MOST_REPORTED)
        say("warning: and so did %u more protected or hidden paths",
            survey.appeared - MOST_REPORTED);
}

void appeared_report(struct launch *launch, struct hole_record *record)
{
    report(launch, record, &record->search);
}

/* A search that is kept reads only the directories that have changed. Its memory grows with each
 * pass and a session may last for days, so now and then it starts afresh. */
void appeared_report_so_far(struct launch *launch, struct hole_record *record,
                            struct appeared_search *kept)
{
    enum { PASSES_OF_ONE_SEARCH = 32 };
    if (kept->passes++ % PASSES_OF_ONE_SEARCH == 0) {
        arena_release(&kept->arena);
        kept->arena = (struct arena){.exhausted = record->arena.exhausted};
        kept->search = hole_search_start(&kept->arena, &launch->blob,
                                         launch_root(launch, BLOB_ROOT_HOME, false)->path,
                                         launch_root(launch, BLOB_ROOT_CONFIG, false)->path);
    }
    report(launch, record, &kept->search);
}

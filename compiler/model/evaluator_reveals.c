#include "compiler/model/evaluator_reveals.h"

#include "stub/system/holes/reveal_walk.h"

static bool is_hidden_itself(const struct evaluator *evaluator, const char *real)
{
    LIST_EACH (hole, &evaluator->holes)
        if (hole->item->record.kind == BLOB_HIDE && text_equal(hole->real, real) &&
            host_examine(evaluator->host, real)->kind != HOST_DIRECTORY)
            return true;
    return false;
}

static void note_file(const char *path, void *context)
{
    struct evaluator *evaluator = context;
    const char *real = text_duplicate(evaluator->host->arena, path);
    if (!is_hidden_itself(evaluator, real))
        LIST_PUSH(evaluator->host->arena, &evaluator->revealed, real);
}

static const char *root_of(const struct evaluator *evaluator, const struct item *item)
{
    return item->record.kind == BLOB_REVEAL_PATH ? evaluator->roots.real[item->record.root] : NULL;
}

void evaluator_bind_reveals(struct evaluator *evaluator)
{
    LIST_EACH (item, &evaluator->decoded->sections[BLOB_REVEALS])
        if (root_of(evaluator, item))
            reveal_walk(&item->record, root_of(evaluator, item), note_file, evaluator);
}

bool evaluator_reveals(const struct evaluator *evaluator, const char *real)
{
    LIST_EACH (file, &evaluator->revealed)
        if (path_within(real, *file))
            return true;
    return false;
}

bool evaluator_could_reveal(const struct evaluator *evaluator, const struct item *item,
                            const char *real)
{
    if (item->record.kind != BLOB_REVEAL_PATH)
        return false;
    /* The audit spells a root that is not set as /$NAME. */
    const char *root = root_of(evaluator, item);
    root =
        root ? root : text_concat(evaluator->host->arena, "/", blob_root_name(item->record.root));
    /* What is missing here may be a directory elsewhere, with a revealed file below it. */
    if (is_hidden_itself(evaluator, real) &&
        (host_exists(host_examine(evaluator->host, real)->kind) ||
         reveal_matches(&item->record, root, real, false)))
        return false;
    return reveal_matches(&item->record, root, real, true);
}

/* ~/.ssh counts as credentials, but what the ssh profile gives of it does not. */
#include "compiler/audit/check.h"
#include "compiler/model/evaluator_reveals.h"

static bool is_harmless(const ssh_file_list *files, const char *path)
{
    LIST_EACH (file, files)
        if (!file->problem &&
            (text_equal(file->walk.real, path) || text_list_has(&file->walk.links, path)))
            return true;
    return false;
}

bool checker_exposes_only_ssh_files(struct checker *checker, const char *granted, const char *real)
{
    const struct evaluator *evaluator = &checker->evaluator;
    if (!checker->ssh_files) {
        checker->ssh_files = ARENA_NEW(checker->arena, ssh_file_list);
        *checker->ssh_files = ssh_files_find(checker->host, &evaluator->roots);
    }
    if (path_within(real, granted) && !text_equal(real, granted) &&
        is_harmless(checker->ssh_files, granted))
        return true;
    LIST_EACH (item, &evaluator->decoded->sections[BLOB_REVEALS])
        if (evaluator_could_reveal(evaluator, item, real) &&
            (item->record.flags & BLOB_HOLE_GLOB ||
             !is_harmless(checker->ssh_files, checker_locate(checker, item_place(item)))))
            return false;
    return evaluator_hole_at(evaluator, real, BLOB_READ);
}

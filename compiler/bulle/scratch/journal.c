#include "compiler/bulle/scratch/journal.h"

#include "stub/system/status.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { SKIPPED_MARK = '+' };

enum field {
    FIELD_KIND,
    FIELD_BRANCH,
    FIELD_FROM,
    FIELD_TO,
    FIELD_COMMIT,
    FIELD_BASE, /* its offset and size, and then any staged tree */
    FIELD_COUNT
};

const char *journal_kind(const struct journal *journal)
{
    return journal->is_undo ? "undo" : "pull";
}

struct head_move journal_index_move(const struct journal *journal)
{
    struct head_move move = journal->head;
    if (*move.staged && journal->is_undo)
        move.to = move.staged;
    else if (*move.staged)
        move.from = move.staged;
    return move;
}

const char *journal_name(enum journal_phase phase)
{
    static const char *const names[PHASE_COUNT] = {
        ".journal-staging",   ".journal-index",     ".journal-files",    ".journal-head",
        ".journal-finishing", ".journal-reverting", ".journal-unstaging"};
    return names[phase];
}

enum journal_phase journal_find(const struct scratch *scratch)
{
    enum journal_phase phase = 0;
    while (phase < PHASE_COUNT && !scratch_has_file(scratch, journal_name(phase)))
        phase++;
    return phase;
}

static bool report_damaged(const struct scratch *scratch, const char *name)
{
    return report_failure(scratch->host->report, STATUS_SETUP, NOWHERE, "%s is damaged",
                          scratch_file(scratch, name));
}

bool journal_read(const struct scratch *scratch, const char *name, struct journal *journal)
{
    text_list texts;
    if (!scratch_read_list(scratch, name, &texts))
        return false;
    if (texts.count < FIELD_COUNT || !text_is_among(texts.items[FIELD_KIND], TEXTS("pull", "undo")))
        return report_damaged(scratch, name);
    const char **fields = texts.items;
    *journal =
        (struct journal){.is_undo = text_equal(fields[FIELD_KIND], "undo"),
                         .head = {fields[FIELD_BRANCH], fields[FIELD_FROM], .to = fields[FIELD_TO]},
                         .old_base.commit = fields[FIELD_COMMIT]};
    journal->old_base.offset = version_parse_number(&fields[FIELD_BASE], 10);
    journal->old_base.size = version_parse_number(&fields[FIELD_BASE], 10);
    journal->head.staged = fields[FIELD_BASE];
    for (size_t i = FIELD_COUNT; i < texts.count; i++) {
        if (*texts.items[i] == SKIPPED_MARK) {
            LIST_PUSH(scratch->host->arena, &journal->head.skipped, texts.items[i] + 1);
            continue;
        }
        struct change step = {.path = texts.items[i]};
        step.before = version_parse(&step.path);
        step.after = version_parse(&step.path);
        if (!change_path_is_sound(scratch->host->arena, step.path))
            return report_damaged(scratch, name);
        LIST_PUSH(scratch->host->arena, &journal->steps, step);
    }
    return true;
}

bool journal_begin(const struct scratch *scratch, const struct journal *journal,
                   struct scratch_base new_base)
{
    struct buffer text = {.arena = scratch->host->arena};
    for (const char *const *field =
             TEXTS(journal_kind(journal), journal->head.branch, journal->head.from,
                   journal->head.to, journal->old_base.commit,
                   text_format(text.arena, "%" PRIu64 " %" PRIu64 " %s", journal->old_base.offset,
                               journal->old_base.size, journal->head.staged));
         *field; field++)
        buffer_add(&text, *field, strlen(*field) + 1);
    LIST_EACH (step, &journal->steps) {
        version_format(&text, step->before);
        version_format(&text, step->after);
        buffer_add(&text, step->path, strlen(step->path) + 1);
    }
    LIST_EACH (path, &journal->head.skipped)
        buffer_format(&text, "%c%s%c", SKIPPED_MARK, *path, '\0');
    /* Nothing was synced when the scratch was made, and a recovery needs its record. */
    if (fsync(scratch->archive) < 0 || !file_sync(AT_FDCWD, scratch_file(scratch, ".record")) ||
        !file_sync(AT_FDCWD, scratch->store))
        return scratch_fail(scratch, "write", scratch->directory, "");
    if (scratch_write_record(scratch, ".record-next", new_base, true) &&
        scratch_write(scratch, journal_name(PHASE_STAGING), &text, true))
        return true;
    journal_discard(scratch, journal);
    return false;
}

bool journal_advance(const struct scratch *scratch, struct journal *journal,
                     enum journal_phase phase)
{
    bool advanced = scratch_rename(scratch, journal_name(journal->phase), journal_name(phase));
    journal->phase =
        advanced || scratch_has_file(scratch, journal_name(phase)) ? phase : journal->phase;
    return advanced;
}

static bool remove_file(const struct scratch *scratch, const char *name)
{
    return ((unlink(scratch_file(scratch, name)) == 0 || errno == ENOENT) &&
            file_sync(AT_FDCWD, scratch->directory)) ||
           scratch_fail(scratch, "remove", scratch->directory, name);
}

bool journal_commit(const struct scratch *scratch, const struct journal *journal)
{
    const char *name = journal_name(journal->phase);
    if (rename(scratch_file(scratch, ".record-next"), scratch_file(scratch, ".record")) < 0 &&
        errno != ENOENT)
        return scratch_fail(scratch, "write", scratch->directory, ".record");
    if (!file_sync(AT_FDCWD, scratch->directory))
        return scratch_fail(scratch, "write", scratch->directory, "");
    return journal->is_undo ? remove_file(scratch, ".undo") && remove_file(scratch, name)
                            : scratch_rename(scratch, name, ".undo");
}

bool journal_discard(const struct scratch *scratch, const struct journal *journal)
{
    return remove_file(scratch, journal_name(journal->phase)) &&
           remove_file(scratch, ".record-next");
}

/* Lays records out as a blob. stub/blob/blob.h has the format. */
#pragma once

#include "stub/blob/blob.h"
#include "stub/system/containers/text.h"

struct writer {
    struct arena *arena;
    struct buffer sections[BLOB_SECTION_COUNT];
    size_t counts[BLOB_SECTION_COUNT];
};

struct writer writer_start(struct arena *arena);
/* With no size given, `record.data` is a string, or NULL for none. Returns the record's index. */
size_t writer_add(struct writer *writer, enum blob_section section, struct blob_record record);
/* The records of a section so far, for blob_next. */
struct blob_span writer_span(const struct writer *writer, enum blob_section section);
struct buffer writer_finish(const struct writer *writer, bool with_checksum);

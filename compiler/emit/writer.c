#include "compiler/emit/writer.h"

#include "stub/blob/sha256.h"

/* Every machine that we run on is little-endian, as the format is. */
static void add_number(struct buffer *buffer, uint64_t number, size_t size)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they are");
    buffer_add(buffer, &number, size);
}

struct writer writer_start(struct arena *arena)
{
    struct writer writer = {.arena = arena};
    for (size_t section = 0; section < BLOB_SECTION_COUNT; section++)
        writer.sections[section].arena = arena;
    return writer;
}

size_t writer_add(struct writer *writer, enum blob_section section, struct blob_record record)
{
    struct buffer *buffer = &writer->sections[section];
    size_t size = record.size || !record.data ? record.size : strlen(record.data);
    add_number(buffer, record.kind | record.root << 8 | record.flags << 16 | (uint64_t)size << 32,
               8);
    add_number(buffer, record.value, 8);
    buffer_add(buffer, record.data, size);
    buffer_add_char(buffer, '\0');
    return writer->counts[section]++;
}

struct blob_span writer_span(const struct writer *writer, enum blob_section section)
{
    const uint8_t *bytes = (const uint8_t *)buffer_text(&writer->sections[section]);
    return (struct blob_span){bytes, bytes + writer->sections[section].size};
}

struct buffer writer_finish(const struct writer *writer, bool with_checksum)
{
    size_t length = BLOB_HEADER_SIZE + BLOB_TRAILER_SIZE;
    for (size_t section = 0; section < BLOB_SECTION_COUNT; section++)
        length +=
            writer->counts[section] ? BLOB_SECTION_HEADER_SIZE + writer->sections[section].size : 0;

    struct buffer blob = {writer->arena, arena_allocate(writer->arena, length + 1, 1), 0,
                          length + 1};
    buffer_add_text(&blob, BLOB_MAGIC);
    add_number(&blob, BLOB_VERSION, 4);
    add_number(&blob, length, 4);
    for (enum blob_section section = 0; section < BLOB_SECTION_COUNT; section++) {
        if (!writer->counts[section])
            continue;
        buffer_add_text(&blob, blob_section_tag(section));
        add_number(&blob, writer->sections[section].size, 4);
        buffer_add(&blob, writer->sections[section].bytes, writer->sections[section].size);
    }
    uint8_t digest[SHA256_SIZE] = {0};
    if (with_checksum)
        sha256(blob.bytes, blob.size, digest);
    buffer_add(&blob, digest, sizeof digest);
    return blob;
}

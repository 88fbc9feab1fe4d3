#include "compiler/emit/provenance.h"

struct origin origin_of(const struct setting *setting, const char *reason)
{
    if (!setting)
        return (struct origin){.profile = reason, .file = ""};
    return (struct origin){setting->layer->name, setting->layer->file, .line = setting->where.line};
}

static int compare_sources(const struct origin *a, const struct origin *b)
{
    int order = strcmp(a->profile, b->profile);
    return order ? order : strcmp(a->file, b->file);
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

bool origin_is_built_in(const struct origin *origin)
{
    return origin && text_starts_with(origin->file, "built-in:");
}

int origin_compare(const struct origin *a, const struct origin *b)
{
    int order = compare_sources(a, b);
    order = order ? order : compare_numbers(a->section, b->section);
    order = order ? order : compare_numbers(a->index, b->index);
    order = order ? order : compare_numbers(a->line, b->line);
    return order ? order : compare_numbers(a->rights, b->rights);
}

static int compare_items(const void *a, const void *b)
{
    return origin_compare(a, b);
}

void provenance_write(struct writer *writer, origin_list *origins)
{
    LIST_SORT(origins, compare_items);
    LIST_EACH (origin, origins) {
        if (origin == origins->items || compare_sources(origin - 1, origin) != 0)
            writer_add(writer, BLOB_PROVENANCE,
                       (struct blob_record){BLOB_SOURCE,
                                            .data = text_format(writer->arena, "%s=%s",
                                                                origin->profile, origin->file)});
        writer_add(writer, BLOB_PROVENANCE,
                   (struct blob_record){BLOB_ORIGIN, .flags = origin->rights,
                                        .value = (uint64_t)origin->line << 32 | origin->index,
                                        .data = blob_section_tag(origin->section)});
    }
}

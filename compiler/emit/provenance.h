/* Collects which profile and line made each record, and writes it as the blob's last section. */
#pragma once

#include "compiler/emit/writer.h"
#include "compiler/source/layer.h"

struct origin {
    const char *profile, *file;
    uint32_t line;
    enum blob_section section;
    size_t index;
    unsigned rights;
};

typedef LIST(struct origin) origin_list;

/* With no setting, `reason` stands in for the profile. */
struct origin origin_of(const struct setting *setting, const char *reason);
bool origin_is_built_in(const struct origin *origin);
int origin_compare(const struct origin *a, const struct origin *b);
void provenance_write(struct writer *writer, origin_list *origins);

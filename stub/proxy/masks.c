#include "stub/proxy/masks.h"

#include "stub/supervisor/secrets_protocol.h"

#include <stdlib.h>

/* The longest comes first, since masking a part of it would keep the rest from being found. */
bool masks_add_exactly(struct mask **masks, struct span text)
{
    struct mask *mask = malloc(sizeof *mask + text.size);
    if (!mask)
        return false;
    while (*masks && (*masks)->text.size > text.size)
        masks = &(*masks)->next;
    *mask = (struct mask){{memcpy(mask + 1, text.at, text.size), text.size}, *masks};
    *masks = mask;
    return true;
}

/* Base64 works on groups of three bytes, so a value has three spellings, by where it starts in a
 * group. Each is that of its whole groups. */
bool masks_add(struct mask **masks, const char *value)
{
    size_t size = strlen(value);
    if (size < SECRET_DISTINCT_SIZE)
        return true;
    for (size_t skipped = 0; skipped < 3; skipped++) {
        char bytes[2 * SECRET_LARGEST];
        struct queue encoded = {.bytes = bytes, .room = sizeof bytes};
        queue_add_base64(&encoded, (struct span){value + skipped, (size - skipped) / 3 * 3});
        if (!masks_add_exactly(masks, queue_content(&encoded)))
            return false;
    }
    return masks_add_exactly(masks, span_of(value));
}

void masks_apply(const struct mask *masks, char *bytes, size_t size)
{
    for (const struct mask *mask = masks; mask; mask = mask->next)
        for (char *found = bytes;
             (found = (char *)span_find(span_between(found, bytes + size), mask->text));
             found += mask->text.size)
            memset(found, '*', mask->text.size);
}

/* No value holds a control character, so a stream of lines never waits. */
size_t masks_undecided_size(const struct mask *masks, struct span text)
{
    size_t longest = 0, size = 0;
    for (const struct mask *mask = masks; mask; mask = mask->next)
        longest = mask->text.size > longest ? mask->text.size : longest;
    while (size + 1 < longest && size < text.size &&
           (unsigned char)text.at[text.size - 1 - size] >= ' ')
        size++;
    return size;
}

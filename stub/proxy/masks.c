#include "stub/proxy/masks.h"

#include "stub/proxy/base64.h"
#include "stub/supervisor/secrets_protocol.h"

#include <stdlib.h>

static struct mask *add(const struct mask **masks, size_t room)
{
    struct mask *mask = calloc(1, sizeof *mask + room);
    if (mask) {
        mask->next = *masks;
        *masks = mask;
    }
    return mask;
}

/* Base64 works on groups of three bytes, so a value has three spellings, by where it starts in a
 * group. Each is that of its whole groups. */
bool masks_add(const struct mask **masks, const char *value)
{
    size_t size = strlen(value);
    if (size < SECRET_DISTINCT_SIZE)
        return true;
    for (size_t skipped = 0; skipped < 3; skipped++) {
        size_t groups = (size - skipped) / 3;
        struct mask *mask = add(masks, 4 * groups);
        if (!mask)
            return false;
        struct buffer encoded = {.bytes = (char *)(mask + 1), .room = 4 * groups};
        base64_encode((struct span){value + skipped, 3 * groups}, &encoded);
        mask->text = buffer_content(&encoded);
    }
    struct mask *mask = add(masks, 0);
    if (mask)
        mask->text = span_of(value);
    return mask;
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

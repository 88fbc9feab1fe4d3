#include "stub/proxy/credentials.h"

#include "stub/blob/hosts.h"
#include "stub/supervisor/secrets_protocol.h"

enum { LARGEST_BASIC = 2 * SECRET_LARGEST };

static bool is_for(const struct secret *secret, const struct endpoint *server)
{
    return !server || hosts_secret_applies(&secret->record, server->host, server->port);
}

/* The secret whose placeholder comes first, and where. With no server, every secret counts. */
static const struct secret *find_first(const struct secret *secrets, const struct endpoint *server,
                                       struct span text, const char **at)
{
    const struct secret *first = NULL;
    for (const struct secret *secret = secrets; secret; secret = secret->next) {
        const char *found = span_find(text, span_of(secret->placeholder));
        if (found && (!first || found < *at) && is_for(secret, server)) {
            first = secret;
            *at = found;
        }
    }
    return first;
}

static void substitute(const struct secret *secrets, const struct endpoint *server,
                       struct span text, struct queue *out)
{
    const char *at;
    for (const struct secret *secret; (secret = find_first(secrets, server, text, &at));) {
        queue_add(out, span_between(text.at, at));
        queue_add_text(out, secret->value);
        text = span_between(at + strlen(secret->placeholder), text.at + text.size);
    }
    queue_add(out, text);
}

static bool decode_basic(const struct field *field, struct queue *out)
{
    return span_starts_with(field->value, "Basic ") &&
           queue_add_decoded_base64(out, span_after(field->value, strlen("Basic ")));
}

const struct secret *credentials_find(const struct secret *secrets, const struct field *field)
{
    const char *at;
    char bytes[LARGEST_BASIC];
    struct queue decoded = {.bytes = bytes, .room = sizeof bytes};
    return find_first(secrets, NULL,
                      decode_basic(field, &decoded) ? queue_content(&decoded) : field->value, &at);
}

bool credentials_belong_in(struct span field_name)
{
    static const char *const words[] = {"auth", "cookie", "credential", "key",
                                        "pass", "secret", "token"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (span_contains(field_name, words[i]))
            return true;
    return span_starts_with(field_name, "x-");
}

bool credentials_write_field(const struct secret *secrets, const struct endpoint *server,
                             const struct field *field, struct queue *out)
{
    const char *at;
    char bytes[2][LARGEST_BASIC];
    struct queue decoded = {.bytes = bytes[0], .room = LARGEST_BASIC},
                 filled = {.bytes = bytes[1], .room = LARGEST_BASIC};
    bool is_basic = decode_basic(field, &decoded);
    struct span text = is_basic ? queue_content(&decoded) : field->value;
    if (!credentials_belong_in(field->name) || !find_first(secrets, server, text, &at))
        return false;
    queue_add(out, field->name);
    queue_add_text(out, is_basic ? ": Basic " : ": ");
    substitute(secrets, server, text, is_basic ? &filled : out);
    queue_add_base64(out, queue_content(&filled));
    out->overflowed |= filled.overflowed;
    queue_add_text(out, "\r\n");
    return true;
}

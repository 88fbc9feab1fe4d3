/* SECR: the variables whose values the proxy puts into requests, and for which hosts. */
#include "compiler/model/sections.h"
#include "stub/blob/hosts.h"
#include "stub/blob/names.h"

static const char *describe(struct arena *arena, const struct item *item)
{
    struct blob_record host = hosts_of_secret(&item->record);
    return text_format(arena, "secret %s, sent to %s", text_until(arena, item->record.data, "="),
                       describe_host(arena, &host));
}

static json_t *convert(struct arena *arena, const struct item *item)
{
    struct blob_record host = hosts_of_secret(&item->record);
    json_t *json = host_json(arena, &host);
    json_object_set_new(json, "name", json_text(arena, text_until(arena, item->record.data, "=")));
    return json;
}

/* A command that holds the value can send it to any host that it reaches. */
static bool could_send(const struct decoded *base, const struct blob_record *secret)
{
    struct blob_record wanted = hosts_of_secret(secret), decider;
    LIST_EACH (other, &base->sections[BLOB_SECRETS]) {
        struct blob_record had = hosts_of_secret(&other->record);
        if (names_equal(other->record.data, secret->data) && host_includes(&had, &wanted))
            return true;
    }
    return names_decide(&base->blob, secret->data, &decider) >= 0 &&
           decider.kind == BLOB_ENV_PASS && !(decider.flags & BLOB_ENV_NO_PASSWORD);
}

static void compare(struct comparison *comparison)
{
    LIST_EACH (item, &comparison->candidate->sections[BLOB_SECRETS])
        if (!could_send(comparison->base, &item->record))
            comparison_gain_item(comparison, "network", item, 0, "");
}

const struct section_type section_secrets = {
    .section = BLOB_SECRETS,
    .describe = describe,
    .heading = "secrets, which the command can use and not read",
    .short_heading = "secrets",
    .json_key = "secrets",
    .convert = convert,
    .compare = compare,
};

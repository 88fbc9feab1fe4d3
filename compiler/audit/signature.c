#include "compiler/audit/signature.h"

#include "compiler/audit/ssh_keygen.h"
#include "compiler/host/write.h"
#include "grammar/quantity/quantity.h"
#include "stub/blob/sha256.h"
#include "stub/system/status.h"

#include <errno.h>

enum { DAY = 24 * 60 * 60, LARGEST_SIGNATURE = 16 << 10 };
static const uint64_t longest_lifetime = 100ULL * 365 * DAY;
static const char never[] = "never";

struct statement {
    const char *digest, *role;
    const char *expiry; /* in UTC, spelled so that a later time sorts later; or `never` */
};

static const char *statement_text(struct arena *arena, const struct statement *statement)
{
    return text_format(arena, "bulle signature 1\nsha256: %s\nrole: %s\nexpires: %s\n",
                       statement->digest, statement->role, statement->expiry);
}

static const char *digest_of(struct arena *arena, const struct blob *blob)
{
    char *digest = arena_allocate(arena, SHA256_HEX_SIZE, 1);
    sha256_hex(blob->bytes, blob->size, digest);
    return digest;
}

static bool check_role(struct report *report, const char *role)
{
    static const char letters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-/@+:";
    return (!role[strspn(role, letters)] && strlen(role) <= 255) ||
           report_error(
               report, NOWHERE,
               "--role \"%s\": expected a name of letters, digits and . _ - / @ + :", role);
}

/* A limit's duration, which may have days before it. */
static bool parse_lifetime(struct arena *arena, const char *text, uint64_t *seconds)
{
    uint64_t days = 0;
    const char *unit = strchr(text, 'd'), *rest = unit ? unit + 1 : text;
    if ((unit && !quantity_parse(text_until(arena, text, "d"), QUANTITY_COUNT,
                                 longest_lifetime / DAY, &days)) ||
        !quantity_parse(*rest ? rest : "0", QUANTITY_SECONDS, longest_lifetime, seconds))
        return false;
    *seconds += days * DAY;
    return *seconds > 0;
}

static const char *file_of(struct arena *arena, const struct decoded *blob)
{
    return text_concat(arena, blob->name, ".sig");
}

bool signature_write(struct host *host, const struct decoded *blob, const char *key,
                     const char *role, const char *lifetime)
{
    struct arena *arena = host->arena;
    uint64_t seconds = 0;
    if (!check_role(host->report, role))
        return false;
    if (lifetime && !parse_lifetime(arena, lifetime, &seconds))
        return report_error(host->report, NOWHERE,
                            "--expires %s: expected a duration above zero, such as 30d or 12h",
                            lifetime);
    struct statement statement = {digest_of(arena, &blob->blob), role,
                                  lifetime ? host_time_from_now(arena, seconds) : never};
    const char *text = statement_text(arena, &statement),
               *armored = ssh_keygen_sign(host, key, text);
    if (!armored)
        return false;
    const char *whole = text_concat(arena, text, armored);
    return write_file(host, file_of(arena, blob), whole, strlen(whole));
}

/* A checkout or an editor may have changed the ends of its lines, or added a byte order mark. */
static const char *as_it_was_signed(struct arena *arena, const char *text)
{
    text_list pieces = text_split(arena, text + text_byte_order_mark_size(text), '\r');
    return text_join(arena, &pieces, "");
}

static const char *value_of(const char *line)
{
    return strchr(line, ' ') ? strchr(line, ' ') + 1 : "";
}

/* Returns the signature that follows it, or NULL. Writing the statement out again and finding the
 * same bytes shows that there is only one way to read it. */
static const char *parse_statement(struct arena *arena, const char *text,
                                   struct statement *statement)
{
    text_list lines = text_split(arena, text, '\n');
    if (lines.count < 5)
        return NULL;
    *statement = (struct statement){value_of(lines.items[1]), value_of(lines.items[2]),
                                    value_of(lines.items[3])};
    const char *again = statement_text(arena, statement);
    bool has_expiry = text_equal(statement->expiry, never) ||
                      (strlen(statement->expiry) == strlen(host_time_from_now(arena, 0)) &&
                       !statement->expiry[strspn(statement->expiry, "0123456789-:TZ")]);
    return has_expiry && text_starts_with(text, again) ? text + strlen(again) : NULL;
}

/* Returns the signature that follows the statement, or NULL after an error. */
static const char *read_signature(struct host *host, const struct decoded *blob,
                                  struct statement *statement)
{
    struct source source;
    const char *path = file_of(host->arena, blob);
    int error = host_read(host, path, LARGEST_SIGNATURE, &source);
    const char *armored =
        error ? NULL
              : parse_statement(host->arena, as_it_was_signed(host->arena, source.text), statement);
    if (error == ENOENT)
        report_failure(host->report, STATUS_POLICY, NOWHERE,
                       "%s is not signed: its signature, %s, is missing", blob->name, path);
    else if (error && error != EFBIG)
        host_report_unreadable(host, STATUS_POLICY, path, error, LARGEST_SIGNATURE);
    else if (!armored)
        report_failure(host->report, STATUS_POLICY, NOWHERE,
                       "%s is damaged, or is not a signature that \"bullec sign\" wrote", path);
    return armored;
}

bool signature_verify(struct host *host, const struct decoded *blob, const char *signers,
                      const char *role)
{
    struct arena *arena = host->arena;
    struct statement statement;
    const char *armored =
        check_role(host->report, role) ? read_signature(host, blob, &statement) : NULL;
    if (!armored || !ssh_keygen_verify(host, file_of(arena, blob), signers,
                                       statement_text(arena, &statement), armored))
        return false;
    if (!text_equal(statement.digest, digest_of(arena, &blob->blob)))
        return report_failure(
            host->report, STATUS_POLICY, NOWHERE,
            "%s is not the blob that was signed: its signature is for other bytes", blob->name);
    if (!text_equal(statement.role, role))
        return report_failure(host->report, STATUS_POLICY, NOWHERE,
                              "%s has the wrong role: it is signed as \"%s\", not as \"%s\"",
                              blob->name, statement.role, role);
    if (!text_equal(statement.expiry, never) &&
        strcmp(statement.expiry, host_time_from_now(arena, 0)) <= 0)
        return report_failure(host->report, STATUS_POLICY, NOWHERE,
                              "the signature of %s expired at %s; fetch a newer one", blob->name,
                              statement.expiry);
    return true;
}

#include "tests/fuzz/audit_targets.h"

#include "compiler/audit/diff.h"
#include "compiler/audit/dump.h"
#include "compiler/audit/signature.h"
#include "compiler/bulle/gate/gate.h"
#include "compiler/emit/provenance.h"
#include "compiler/model/calls.h"
#include "tests/fuzz/home.h"

static void print_difference(struct arena *arena, const struct decoded *old,
                             const struct decoded *new)
{
    struct buffer text = {.arena = arena};
    struct difference difference = diff_blobs(arena, old, new);
    diff_text(&text, &difference);
    diff_markdown(&text, &difference);
    require(is_safe_to_print(arena, buffer_text(&text)));
    json_add_line(&text, diff_json(arena, &difference));
}

static void ask_questions(struct report *report, const struct decoded *decoded)
{
    struct host host = home_host(report);
    struct evaluator evaluator;
    if (!decoded_is_linked(decoded) || !evaluator_bind(&host, decoded, host.directory, &evaluator))
        return;
    for (const char *const *path = TEXTS("/usr/bin/sh", "/tmp/a", host.directory); *path; path++)
        for (unsigned right = BLOB_READ; right <= BLOB_EXECUTE; right <<= 1)
            evaluate_path(&evaluator, *path, right);
    evaluate_connection(&evaluator, "a.test", 443);
    evaluate_socket(&evaluator, "/tmp/a");
}

static void audit(struct report *report, const struct decoded *decoded)
{
    struct buffer text = {.arena = report->arena};
    dump_text(&text, decoded);
    require(is_safe_to_print(report->arena, buffer_text(&text)));
    json_add_line(&text, dump_json(report->arena, decoded));
    struct difference from_itself = diff_blobs(report->arena, decoded, decoded);
    require(!from_itself.gained.count && !from_itself.lost.count);
    print_difference(report->arena, &home_gate()->decoded, decoded);
    ask_questions(report, decoded);
}

bool fuzz_blob(struct report *report, const struct source *source)
{
    struct blob opened;
    struct blob_error error;
    struct decoded decoded;
    uint32_t size = (uint32_t)source->size;
    uint8_t *bytes = memcpy(arena_allocate(report->arena, size, 1), source->text, size);
    if (size >= BLOB_HEADER_SIZE + BLOB_TRAILER_SIZE) {
        memcpy(bytes + BLOB_HEADER_SIZE - sizeof size, &size, sizeof size);
        sha256(bytes, size - BLOB_TRAILER_SIZE, bytes + size - BLOB_TRAILER_SIZE);
    }
    if (!blob_open(&opened, bytes, size, &error))
        return false;
    decoded_from_blob(report->arena, source->name, &opened, &decoded);
    if (decoded.problem || !calls_validate(report, &decoded))
        return false;
    audit(report, &decoded);
    return true;
}

/* The seeds' key has signed one statement that holds for this blob, and is gone. */
bool fuzz_signature(struct report *report, const struct source *source)
{
    static const char signed_statement[] =
        "bulle signature 1\n"
        "sha256: ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad\n"
        "role: ci\nexpires: never\n";
    struct host host = home_host(report);
    struct source signature = *source, signers = cut_at_form_feed(report->arena, &signature);
    struct decoded blob = {home_write(&host, "blob", "abc", 3),
                           .blob = {(const uint8_t *)"abc", .size = 3}};
    home_write(&host, "blob.sig", signature.text, signature.size);
    bool is_valid = signature_verify(
        &host, &blob, home_write(&host, "signers", signers.text, signers.size), "ci");
    text_list pieces = text_split(report->arena, signature.text, '\r');
    require(!is_valid || strstr(text_join(report->arena, &pieces, ""), signed_statement));
    return explained(report, is_valid);
}

/* As in CommonMark, a run of backticks is closed by the next run of the same length. */
static const char *after_code_span(const char *start)
{
    size_t fence = strspn(start, "`");
    for (const char *at = start + fence; *at && *at != '\n'; at += *at == '`' ? strspn(at, "`") : 1)
        if (strspn(at, "`") == fence)
            return at + fence;
    abort();
}

static const char *comment_for(struct arena *arena, const char *text)
{
    struct origin origin = {text, text, .line = 1};
    struct gain gains[] = {{"path", text, &origin, NULL}, {"hole", text, NULL, &origin}};
    struct buffer comment = {.arena = arena};
    diff_markdown(&comment, &(struct difference){{gains, 2, 0}, {gains, 1, 0}});
    return comment.bytes;
}

static const char *without_code(struct arena *arena, const char *comment)
{
    struct buffer rest = {.arena = arena};
    for (const char *at = comment; *at; at = *at == '`' ? after_code_span(at) : at + 1)
        buffer_add_char(&rest, *at);
    return rest.bytes;
}

/* Outside its code spans, a comment must be the same whatever the text. */
bool fuzz_markdown(struct report *report, const struct source *source)
{
    struct arena *arena = report->arena;
    const char *comment = comment_for(arena, source->text),
               *harmless = text_starts_with(source->text, "built-in:") ? "built-in:a" : "a";
    require(is_safe_to_print(arena, comment) &&
            text_equal(without_code(arena, comment),
                       without_code(arena, comment_for(arena, harmless))));
    return strstr(comment, source->text);
}

/* Prints check's findings. Everything in one may come from a stranger's blob, so each format
 * escapes for its own reader, and no line begins with the blob's text. */
#include "compiler/audit/check.h"
#include "compiler/host/write.h"
#include "compiler/model/sections.h"
#include "stub/system/status.h"

static const char *level(bool is_error)
{
    return is_error ? "error" : "warning";
}

/* A flag or a built-in profile has no file in the checkout, so the finding points at the blob. */
static bool has_file(const struct audit_finding *finding)
{
    return finding->origin && finding->origin->line && *finding->origin->file &&
           !text_starts_with(finding->origin->file, "built-in:");
}

/* A forge finds a file only by its name in the checkout, which is where check is run. */
static const char *file_of(const struct checker *checker, const struct audit_finding *finding)
{
    const char *file = has_file(finding) ? finding->origin->file : finding->blob,
               *here = path_tidy(checker->arena, host_absolute(checker->host, ""));
    size_t size = strlen(here);
    if (text_starts_with(file, here) && file[size] == '/')
        file += size + strspn(file + size, "/");
    while (text_starts_with(file, "./"))
        file += 1 + strspn(file + 1, "/");
    return file;
}

static const char *full_message(const struct checker *checker, const struct audit_finding *finding)
{
    struct arena *arena = checker->arena;
    const char *message = finding->message;
    if (finding->origin)
        message = text_format(arena, "%s (%s)", message, origin_text(arena, finding->origin));
    if (checker->request->files.count > 1 || checker->request->ceiling)
        message = text_format(arena, "%s: %s", finding->blob, message);
    return text_escape(arena, message);
}

static const char *percent_encode(struct arena *arena, const char *text, const char *special,
                                  bool beyond_ascii)
{
    struct buffer encoded = {.arena = arena};
    for (; *text; text++) {
        if ((uint8_t)*text < ' ' || strchr(special, *text) ||
            (beyond_ascii && (uint8_t)*text > '~'))
            buffer_format(&encoded, "%%%02X", (uint8_t)*text);
        else
            buffer_add_char(&encoded, *text);
    }
    return buffer_text(&encoded);
}

static void add_text(const struct checker *checker, struct buffer *text)
{
    size_t errors = 0;
    LIST_EACH (finding, &checker->findings) {
        errors += finding->is_error;
        buffer_add_line(text, "%s[%s]: %s", level(finding->is_error), finding->lint->name,
                        full_message(checker, finding));
    }
    size_t warnings = checker->findings.count - errors;
    buffer_add_line(text, "%zu error%s, %zu warning%s", errors, errors == 1 ? "" : "s", warnings,
                    warnings == 1 ? "" : "s");
}

static void add_annotations(const struct checker *checker, struct buffer *text)
{
    struct arena *arena = checker->arena;
    LIST_EACH (finding, &checker->findings)
        buffer_add_line(
            text, "::%s file=%s%s,title=%s::%s", level(finding->is_error),
            percent_encode(arena, text_escape(arena, file_of(checker, finding)), "%:,", false),
            has_file(finding) ? text_format(arena, ",line=%u", finding->origin->line) : "",
            finding->lint->name, percent_encode(arena, full_message(checker, finding), "%", false));
}

static json_t *plain_json(const struct checker *checker)
{
    json_t *list = json_array();
    json_int_t errors = 0;
    LIST_EACH (finding, &checker->findings) {
        errors += finding->is_error;
        json_array_append_new(list,
                              json_pack("{s:o, s:s, s:s, s:o, s:o}", "blob",
                                        json_text(checker->arena, finding->blob), "lint",
                                        finding->lint->name, "level", level(finding->is_error),
                                        "message", json_text(checker->arena, finding->message),
                                        "origin", origin_json(checker->arena, finding->origin)));
    }
    return json_pack("{s:i, s:I, s:I, s:o}", "schema", 1, "errors", errors, "warnings",
                     (json_int_t)checker->findings.count - errors, "findings", list);
}

/* In a SARIF message, {0} is a placeholder and [text](target) is a link. */
static const char *sarif_text(struct arena *arena, const char *text)
{
    struct buffer escaped = {.arena = arena};
    for (; *text; text++) {
        if (strchr("{}", *text))
            buffer_add_char(&escaped, *text);
        else if (strchr("[]\\", *text))
            buffer_add_char(&escaped, '\\');
        buffer_add_char(&escaped, *text);
    }
    return buffer_text(&escaped);
}

/* A relative reference may not start with a slash, and with two it would name a host. */
static const char *sarif_uri(struct arena *arena, const char *file)
{
    return text_concat(arena, *file == '/' ? "file://" : "",
                       percent_encode(arena, file, " \"#%:<>?[\\]^`{|}", true));
}

static json_t *sarif_result(const struct checker *checker, const struct audit_finding *finding)
{
    const char *uri = sarif_uri(checker->arena, file_of(checker, finding)),
               *message = sarif_text(checker->arena, full_message(checker, finding));
    return json_pack("{s:s, s:i, s:s, s:{s:s}, s:[{s:{s:{s:s}, s:{s:I}}}]}", "ruleId",
                     finding->lint->name, "ruleIndex", (int)(finding->lint - lints), "level",
                     level(finding->is_error), "message", "text", message, "locations",
                     "physicalLocation", "artifactLocation", "uri", uri, "region", "startLine",
                     (json_int_t)(has_file(finding) ? finding->origin->line : 1));
}

static json_t *sarif(const struct checker *checker)
{
    json_t *rules = json_array(), *results = json_array();
    for (const struct lint *lint = lints; lint->name; lint++)
        json_array_append_new(rules,
                              json_pack("{s:s, s:{s:s}, s:{s:s}}", "id", lint->name,
                                        "shortDescription", "text", lint->summary,
                                        "defaultConfiguration", "level", level(lint->is_error)));
    LIST_EACH (finding, &checker->findings)
        json_array_append_new(results, sarif_result(checker, finding));
    return json_pack("{s:s, s:s, s:[{s:{s:{s:s, s:s, s:o}}, s:o}]}", "$schema",
                     "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs",
                     "tool", "driver", "name", "bullec", "version", BULLE_VERSION, "rules", rules,
                     "results", results);
}

bool check_print(const struct checker *checker)
{
    const char *format = checker->request->format;
    struct buffer text = {.arena = checker->arena};
    if (text_equal(format, "json") || text_equal(format, "sarif"))
        return json_print(checker->host,
                          text_equal(format, "json") ? plain_json(checker) : sarif(checker));
    (text_equal(format, "github") ? add_annotations : add_text)(checker, &text);
    return write_output(checker->host, &text);
}

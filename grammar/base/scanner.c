#include "grammar/base/scanner.h"

static bool looks_like_utf16(const struct source *source)
{
    const uint8_t *bytes = (const uint8_t *)source->text;
    if (source->size < 2)
        return false;
    if ((bytes[0] == 0xFF && bytes[1] == 0xFE) || (bytes[0] == 0xFE && bytes[1] == 0xFF))
        return true;
    return source->size >= 4 && !bytes[0] != !bytes[1] && !bytes[0] == !bytes[2] &&
           !bytes[1] == !bytes[3];
}

static bool check_encoding(struct scanner *scanner)
{
    for (const uint8_t *at = scanner->cursor; at < scanner->limit; at++) {
        uint32_t code_point;
        if (*at && *at < 0x80)
            continue;
        size_t size =
            text_decode_utf8((const char *)at, (size_t)(scanner->limit - at), &code_point);
        if (!size || !*at) {
            scanner->token = scanner->cursor = at;
            report_error(scanner->report, scanner_location(scanner), "%s",
                         *at ? "this byte is not valid UTF-8" : "a NUL byte: this is not text");
            return report_hint(scanner->report, "save the file as UTF-8");
        }
        at += size - 1;
    }
    return true;
}

static void start(struct scanner *scanner, struct report *report, const char *text, size_t size)
{
    *scanner = (struct scanner){.arena = report->arena, .report = report};
    scanner->token = scanner->cursor = (const uint8_t *)text;
    scanner->limit = scanner->cursor + size;
}

bool scanner_open_file(struct scanner *scanner, struct report *report, const struct source *source)
{
    start(scanner, report, source->text, source->size);
    scanner->where = (struct location){.source = source, .line = 1};
    if (looks_like_utf16(source))
        return report_error(report, NOWHERE, "%s:1: the file is UTF-16; save it as UTF-8",
                            source->name);
    scanner->cursor += text_byte_order_mark_size(source->text);
    return check_encoding(scanner);
}

void scanner_open_string(struct scanner *scanner, struct report *report, const char *text,
                         struct location where)
{
    start(scanner, report, text, strlen(text));
    scanner->where = where;
    scanner->embedded = true;
}

struct location scanner_location(struct scanner *scanner)
{
    struct location *where = &scanner->where;
    if (scanner->embedded)
        return *where;
    const uint8_t *text = (const uint8_t *)where->source->text;
    for (const uint8_t *at = text + where->offset;
         at < scanner->token && (at = memchr(at, '\n', (size_t)(scanner->token - at))); at++)
        where->line++;
    if (text + where->offset < scanner->token)
        where->offset = (uint32_t)(scanner->token - text);
    where->size = (uint32_t)scanner_size(scanner);
    return *where;
}

size_t scanner_size(const struct scanner *scanner)
{
    return (size_t)(scanner->cursor - scanner->token);
}

char *scanner_text(const struct scanner *scanner, size_t front, size_t back)
{
    return text_copy(scanner->arena, (const char *)scanner->token + front,
                     scanner_size(scanner) - front - back);
}

void scanner_unexpected(struct scanner *scanner, const char *expected)
{
    uint32_t c = 0;
    const char *at = (const char *)scanner->token;
    size_t size = text_decode_utf8(at, (size_t)(scanner->limit - scanner->token), &c);
    struct location where = scanner_location(scanner);
    if (c >= 0x2018 && c <= 0x201F)
        report_error(scanner->report, where, "a curly quote; write a straight one, \" or '");
    else if (c == 0xA0)
        report_error(scanner->report, where, "a no-break space; write an ordinary one");
    else if (c == '\r')
        report_error(scanner->report, where, "a lone carriage return; end lines with LF or CRLF");
    else if (where.source && where.source->secret)
        report_error(scanner->report, where, "expected %s", expected);
    else
        report_error(scanner->report, where, "unexpected \"%.*s\", expected %s", (int)size, at,
                     expected);
}

struct location scanner_span(struct location first, struct location last)
{
    if (last.offset >= first.offset)
        first.size = last.offset + last.size - first.offset;
    return first;
}

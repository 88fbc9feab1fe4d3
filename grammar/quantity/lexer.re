/* A quantity is a run of numbers with suffixes, so it needs no parser. */
#include "grammar/base/scanner.h"
#include "grammar/quantity/quantity.h"

/*!include:re2c "grammar/base/lexer.inc" */

#define SECOND 1000000000ULL

__extension__ typedef unsigned __int128 wide;

/* The number is digits / scale. Eighteen digits keep every product within 128 bits. */
static bool scan_number(struct scanner *scanner, wide *digits, wide *scale)
{
    scanner->token = scanner->cursor;
    /*!re2c
        digit+ ("." digit+)? | "." digit+ {
            const uint8_t *point = NULL;
            *digits = 0, *scale = 1;
            for (const uint8_t *at = scanner->token; at < scanner->cursor; at++) {
                *scale *= point ? 10U : 1U;
                *digits = *at == '.' ? *digits : *digits * 10 + (unsigned)(*at - '0');
                point = *at == '.' ? at : point;
            }
            return scanner_size(scanner) <= 19;
        }
        * { return false; }
        $ { return false; }
    */
}

/* In nanoseconds, or 0. */
static uint64_t scan_time_suffix(struct scanner *scanner)
{
    /*!re2c
        "ns" { return 1; }
        "us" | "\xC2\xB5s" { return 1000; }
        "ms" { return 1000000; }
        "s" { return SECOND; }
        "m" { return 60 * SECOND; }
        "h" { return 3600 * SECOND; }
        * { return 0; }
        $ { return 0; }
    */
}

static uint64_t scan_size_suffix(struct scanner *scanner)
{
    static const char letters[] = "kmgtp";
    scanner->cursor += *scanner->cursor == ' ' && scanner->cursor + 1 < scanner->limit;
    scanner->token = scanner->cursor;
    /*!re2c
        [KMGTPkmgtp] [iI]? [bB]? { return 1ULL << 10 * (strchr(letters, *scanner->token | 0x20) - letters + 1); }
        [bB] { return 1; }
        * { return 0; }
        $ { return 1; }
    */
}

static uint64_t scan_suffix(struct scanner *scanner, enum quantity_unit unit, wide scale)
{
    if (unit == QUANTITY_BYTES)
        return scan_size_suffix(scanner);
    if (unit != QUANTITY_PERCENT && unit != QUANTITY_COUNT)
        return scan_time_suffix(scanner);
    if (unit == QUANTITY_PERCENT && *scanner->cursor != '%')
        return 0;
    scanner->cursor += unit == QUANTITY_PERCENT;
    return scale == 1;
}

bool quantity_parse(const char *text, enum quantity_unit unit, uint64_t most, uint64_t *value)
{
    struct scanner scanner = {.cursor = (const uint8_t *)text, .limit = (const uint8_t *)text + strlen(text)};
    wide divisor = unit == QUANTITY_MILLISECONDS ? SECOND / 1000 : unit == QUANTITY_SECONDS ? SECOND : 1;
    wide total = 0, digits, scale;
    *value = 0;
    if (text_equal(text, "0"))
        return true;
    do {
        uint64_t factor = scan_number(&scanner, &digits, &scale) ? scan_suffix(&scanner, unit, scale) : 0;
        if (!factor || (total += (digits * factor + scale - 1) / scale) > most * divisor)
            return false;
    } while (divisor > 1 && scanner.cursor < scanner.limit);
    *value = (uint64_t)((total + divisor - 1) / divisor);
    return scanner.cursor == scanner.limit;
}

static const char *format_duration(struct arena *arena, uint64_t seconds, uint64_t milliseconds)
{
    static const char *const suffixes[] = {"h", "m", "s", "ms"};
    const uint64_t parts[] = {seconds / 3600, seconds / 60 % 60, seconds % 60, milliseconds};
    struct buffer text = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i])
            buffer_format(&text, "%llu%s", (unsigned long long)parts[i], suffixes[i]);
    return text.size ? text.bytes : "0";
}

const char *quantity_format(struct arena *arena, uint64_t value, enum quantity_unit unit)
{
    static const char *const sizes[] = {"", "K", "M", "G", "T", "P"};
    size_t power = 0;
    if (unit == QUANTITY_MILLISECONDS || unit == QUANTITY_SECONDS)
        return unit == QUANTITY_SECONDS ? format_duration(arena, value, 0) : format_duration(arena, value / 1000, value % 1000);
    for (; unit == QUANTITY_BYTES && value && value % 1024 == 0 && power + 1 < COUNT_OF(sizes); power++)
        value /= 1024;
    return text_format(arena, "%llu%s", (unsigned long long)value, unit == QUANTITY_PERCENT ? "%" : sizes[power]);
}

const char *quantity_form(enum quantity_unit unit)
{
    static const char *const forms[] = {"a duration such as 30s, 500ms or 1h30m", "a duration such as 30s, 5m or 1h30m",
                                        "a size such as 512M, 4G or 1.5GiB", "a whole percentage such as 50% or 200%", "a whole number such as 512"};
    return forms[unit];
}

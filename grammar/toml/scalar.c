/* Numbers and dates. The lexer has checked their shape; this checks their range. */
#include "grammar/toml/syntax.h"

#include <errno.h>

struct toml_node *toml_spelled(struct toml_reader *reader, enum toml_kind kind)
{
    struct toml_node *node = toml_new(reader, kind, scanner_location(&reader->scanner));
    char *text = scanner_text(&reader->scanner, 0, 0);
    for (const char *from = text; *from; from++)
        if (*from != '_')
            text[node->size++] = *from;
    text[node->size] = '\0';
    node->text = text;
    return node;
}

struct toml_node *toml_integer(struct toml_reader *reader, int base)
{
    struct toml_node *node = toml_spelled(reader, TOML_INTEGER);
    errno = 0;
    long long value = strtoll(node->text + (base == 10 ? 0 : 2), NULL, base);
    if (errno) {
        report_error(reader->scanner.report, node->where, "the integer does not fit in 64 bits");
        return NULL;
    }
    node->text = text_format(reader->scanner.arena, "%lld", value);
    node->size = strlen(node->text);
    return node;
}

static int two_digits(const char *text)
{
    return (text[0] - '0') * 10 + text[1] - '0';
}

static bool is_date(const char *text)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int year = two_digits(text) * 100 + two_digits(text + 2);
    int month = two_digits(text + 5), day = two_digits(text + 8);
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return month >= 1 && month <= 12 && day >= 1 && day <= days[month - 1] + (month == 2 && leap);
}

static bool is_clock(const char *text)
{
    return two_digits(text) < 24 && two_digits(text + 3) < 60;
}

static bool is_time(const char *text)
{
    const char *offset = strpbrk(text, "+-");
    return is_clock(text) && two_digits(text + 6) <= 60 && (!offset || is_clock(offset + 1));
}

struct toml_node *toml_moment(struct toml_reader *reader, enum toml_kind kind)
{
    struct toml_node *node = toml_spelled(reader, kind);
    bool valid = kind == TOML_LOCAL_TIME
                     ? is_time(node->text)
                     : is_date(node->text) && (kind == TOML_LOCAL_DATE || is_time(node->text + 11));
    if (!valid)
        report_error(reader->scanner.report, node->where, "there is no such date or time");
    return valid ? node : NULL;
}

#include "stub/proxy/dns.h"

#include <ctype.h>
#include <string.h>

enum { HEADER_SIZE = 12, LONGEST_LABEL = 63, LONGEST_NAME = 255, INTERNET_CLASS = 1 };
enum { IS_ANSWER = 0x80, OPERATION = 0x78, IS_AUTHORITATIVE = 0x04, WANTS_RECURSION = 0x01 };
enum { OFFERS_RECURSION = 0x80, POINTER = 0xC0, SECONDS_TO_LIVE = 240 };

static unsigned number_at(const uint8_t *bytes)
{
    return (unsigned)bytes[0] << 8 | bytes[1];
}

/* A label may hold any byte. One with a dot in it must not pass for two labels. */
static bool copy_label(const uint8_t *label, size_t size, char *name)
{
    bool is_plain = true;
    for (size_t i = 0; i < size; i++) {
        is_plain &= label[i] < 0x80 && (isalnum(label[i]) || label[i] == '-' || label[i] == '_');
        name[i] = (char)tolower(label[i]);
    }
    return is_plain;
}

/* The first name has nothing before it to point to, so a pointer is malformed. */
bool dns_read_query(const uint8_t *query, size_t size, struct dns_question *question)
{
    size_t at = HEADER_SIZE;
    bool is_plain = true;
    *question = (struct dns_question){0};
    if (size <= at || size > DNS_LARGEST_QUERY || query[2] & (IS_ANSWER | OPERATION) ||
        number_at(query + 4) != 1)
        return false;
    for (size_t length; (length = query[at]); at += 1 + length) {
        size_t used = at - HEADER_SIZE;
        if (length > LONGEST_LABEL || at + 1 + length >= size || used + length + 2 > LONGEST_NAME)
            return false;
        if (used)
            question->name[used - 1] = '.';
        is_plain &= copy_label(query + at + 1, length, question->name + used);
    }
    question->end = at + 5;
    if (question->end > size)
        return false;
    question->type = number_at(query + at + 1);
    if (!is_plain || number_at(query + at + 3) != INTERNET_CLASS)
        *question->name = '\0';
    return true;
}

size_t dns_write_answer(const uint8_t *query, const struct dns_question *question,
                        enum dns_result result, const uint8_t *ipv4,
                        uint8_t answer[DNS_LARGEST_ANSWER])
{
    static const uint8_t record[] = {POINTER, HEADER_SIZE, 0, DNS_TYPE_IPV4,   0, INTERNET_CLASS,
                                     0,       0,           0, SECONDS_TO_LIVE, 0, 4};
    memcpy(answer, query, question->end);
    answer[2] = IS_ANSWER | IS_AUTHORITATIVE | (query[2] & WANTS_RECURSION);
    answer[3] = (uint8_t)(OFFERS_RECURSION | result);
    /* The counts of answers, authorities and additions. */
    memcpy(answer + 6, (const uint8_t[]){0, ipv4 != NULL, 0, 0, 0, 0}, 6);
    if (!ipv4)
        return question->end;
    memcpy(answer + question->end, record, sizeof record);
    memcpy(answer + question->end + sizeof record, ipv4, 4);
    return question->end + sizeof record + 4;
}

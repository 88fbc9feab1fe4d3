/* DNS messages, as RFC 1035 lays them out. Nothing here has effects, so that it can be fuzzed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { DNS_LARGEST_QUERY = 1232, DNS_LARGEST_ANSWER = 512, DNS_NAME_SIZE = 256 };
enum { DNS_TYPE_IPV4 = 1, DNS_TYPE_IPV6 = 28 };
enum dns_result { DNS_NO_ERROR = 0, DNS_SERVER_FAILURE = 2, DNS_NO_SUCH_NAME = 3 };

struct dns_question {
    char name[DNS_NAME_SIZE]; /* in lower case, with no last dot; "" if it is no host's name */
    unsigned type;
    size_t end; /* in the query */
};

/* False unless it is an ordinary query with one whole question. */
bool dns_read_query(const uint8_t *query, size_t size, struct dns_question *question);
/* Returns the answer's size. `ipv4` is four bytes, or NULL for an answer with no record. */
size_t dns_write_answer(const uint8_t *query, const struct dns_question *question,
                        enum dns_result result, const uint8_t *ipv4,
                        uint8_t answer[DNS_LARGEST_ANSWER]);

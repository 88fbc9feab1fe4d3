#include "stub/proxy/name_server.h"

#include "stub/proxy/refusal.h"
#include "stub/proxy/stand_ins.h"
#include "stub/supervisor/sockets.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/utsname.h>

enum { PATIENCE_SECONDS = 10 };

/* Many programs look up the machine's own name, and do as well without it. */
static bool is_worth_reporting(const struct dns_question *question)
{
    struct utsname machine;
    return *question->name &&
           (question->type == DNS_TYPE_IPV4 || question->type == DNS_TYPE_IPV6) &&
           (uname(&machine) < 0 || strcasecmp(machine.nodename, question->name) != 0);
}

static enum dns_result look_up(const struct blob *blob, const struct dns_question *question,
                               struct ip_address *address)
{
    *address = SOCKETS_LOOPBACK;
    if (!strcmp(question->name, "localhost"))
        return DNS_NO_ERROR;
    if (*question->name && hosts_is_listed(blob, question->name))
        return question->type != DNS_TYPE_IPV4 || stand_ins_assign(question->name, address)
                   ? DNS_NO_ERROR
                   : DNS_SERVER_FAILURE;
    if (is_worth_reporting(question))
        refusal_report(question->name, 0, NULL);
    return DNS_NO_SUCH_NAME;
}

/* Returns 0 for a malformed query, which gets no answer. */
static size_t answer_query(const struct blob *blob, const uint8_t *query, size_t size,
                           uint8_t answer[DNS_LARGEST_ANSWER])
{
    struct dns_question question;
    struct ip_address address;
    if (!dns_read_query(query, size, &question))
        return 0;
    enum dns_result result = look_up(blob, &question, &address);
    bool has_record = result == DNS_NO_ERROR && question.type == DNS_TYPE_IPV4;
    return dns_write_answer(query, &question, result, has_record ? address.bytes + 12 : NULL,
                            answer);
}

void name_server_answer_datagram(const struct blob *blob, int handle)
{
    uint8_t query[DNS_LARGEST_QUERY + 1], answer[DNS_LARGEST_ANSWER];
    struct sockaddr_storage asker;
    socklen_t asker_size = sizeof asker;
    ssize_t got = recvfrom(handle, query, sizeof query, 0, (struct sockaddr *)&asker, &asker_size);
    size_t size = got > 0 ? answer_query(blob, query, (size_t)got, answer) : 0;
    if (size)
        sendto(handle, answer, size, 0, (struct sockaddr *)&asker, asker_size);
}

void name_server_serve_stream(const struct blob *blob, int client)
{
    uint8_t query[DNS_LARGEST_QUERY];
    struct {
        uint16_t size;
        uint8_t bytes[DNS_LARGEST_ANSWER];
    } answer;
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(client, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    for (uint16_t prefix; recv(client, &prefix, sizeof prefix, MSG_WAITALL) == sizeof prefix;) {
        size_t size = ntohs(prefix);
        if (!size || size > sizeof query ||
            recv(client, query, size, MSG_WAITALL) != (ssize_t)size ||
            !(size = answer_query(blob, query, size, answer.bytes)))
            return;
        answer.size = htons((uint16_t)size);
        if (send(client, &answer, sizeof answer.size + size, MSG_NOSIGNAL) < 0)
            return;
    }
}

#include "tests/fuzz/proxy_targets.h"

#include "stub/exec/runtime.h"
#include "stub/proxy/company_proxy.h"
#include "stub/proxy/conversation.h"
#include "stub/proxy/dns.h"
#include "stub/proxy/opening.h"
#include "stub/proxy/trusted_roots.h"
#include "tests/fuzz/home.h"

#include <stdlib.h>

/* With no NUL after it, so that a read past its end is seen. */
static struct span exact_copy(struct arena *arena, const struct source *source)
{
    return (struct span){memcpy(arena_allocate(arena, source->size, 1), source->text, source->size),
                         source->size};
}

static struct queue new_queue(struct arena *arena, size_t room)
{
    return (struct queue){.bytes = arena_allocate(arena, room + 1, 1), .room = room};
}

/* What is forwarded must be read as the same request. */
bool fuzz_request(struct report *report, const struct source *source)
{
    char note[NOTE_SIZE];
    struct request_head request, again;
    struct span block = exact_copy(report->arena, source);
    struct queue out = new_queue(report->arena, block.size + 1024);
    block.size = http_block_size(block);
    if (!http_read_request(block, &request) || request.form == TARGET_PATH)
        return false;
    require(*request.target.host && request.target.port <= UINT16_MAX);
    if (request.form == TARGET_TUNNEL)
        return true;
    heads_write_request(&(struct destination){request.target, .takes_one_request = true}, &request,
                        &out, note);
    require(http_block_size(queue_content(&out)) == out.end &&
            http_read_request(queue_content(&out), &again) &&
            !strcmp(again.host_field.host, request.target.host) &&
            again.head.framing == request.head.framing &&
            again.head.body_size == request.head.body_size);
    return true;
}

static bool feed(struct message_flow *flow, struct span *rest, size_t step)
{
    queue_move_to_front(&flow->in);
    size_t room = flow->in.room - flow->in.end, size = rest->size < step ? rest->size : step;
    size = size < room ? size : room;
    queue_add(&flow->in, (struct span){rest->at, size});
    *rest = span_after(*rest, size);
    return size;
}

static bool drain(struct queue *out, struct queue *sent)
{
    struct span bytes = queue_content(out);
    queue_add(sent, bytes);
    require(!out->overflowed && !sent->overflowed);
    queue_take(out, bytes.size);
    return bytes.size;
}

struct played play_conversation(struct arena *arena, struct span from_client,
                                struct span from_server, size_t step)
{
    static const struct secret secret = {
        {.data = "TOKEN=a.test"}, "TOKEN", PLAYED_VALUE, PLAYED_PLACEHOLDER, NULL};
    static struct mask *masks;
    struct conversation *talk = calloc(1, conversation_size());
    struct queue to_server = new_queue(arena, 8 * from_client.size),
                 to_client = new_queue(arena, 8 * from_server.size + 1024);
    require(talk && (masks || masks_add(&masks, PLAYED_VALUE)));
    conversation_start(talk, &(struct destination){{"a.test", HTTPS_PORT}, .secrets = &secret},
                       masks);
    while (!talk->is_over) {
        bool moved = conversation_advance(talk);
        moved |= drain(&talk->requests.out, &to_server);
        moved |= drain(&talk->responses.out, &to_client);
        if (moved || feed(&talk->requests, &from_client, step) ||
            feed(&talk->responses, &from_server, step))
            continue;
        /* With both sides closed and nothing to move, it must be over. */
        require(!talk->responses.input_ended);
        talk->requests.input_ended = talk->responses.input_ended = true;
    }
    struct played played = {to_server.bytes, to_client.bytes, talk->is_broken};
    free(talk);
    return played;
}

/* The value must stand in a head that names the host, and nowhere else. */
static void check_values(const char *sent)
{
    for (const char *value = sent; (value = strstr(value, PLAYED_VALUE)); value++) {
        bool is_in_place = false;
        for (const char *start = sent; start < value && !is_in_place; start++) {
            struct request_head request;
            struct span block = {start, http_block_size(span_of(start))};
            is_in_place = start + block.size > value && http_read_request(block, &request) &&
                          request.head.fields.at < value &&
                          !strcmp(request.host_field.host, "a.test");
        }
        require(is_in_place);
    }
}

bool fuzz_conversation(struct report *report, const struct source *source)
{
    struct span all = exact_copy(report->arena, source);
    const char *middle = span_find(all, span_of("\f"));
    if (!middle)
        return false;
    struct span from_client = span_between(all.at, middle);
    struct played played =
        play_conversation(report->arena, from_client, span_after(all, from_client.size + 1),
                          all.size % 2 ? 1 + all.size % 61 : all.size);
    if (!span_find(from_client, span_of(PLAYED_VALUE)))
        check_values(played.to_server);
    return strstr(played.to_server, PLAYED_VALUE) && !strstr(played.to_client, "bulle: ");
}

/* A name must be fit to print, and an answer must repeat its question and never pass for one. */
bool fuzz_dns(struct report *report, const struct source *source)
{
    const uint8_t *query = (const uint8_t *)exact_copy(report->arena, source).at;
    uint8_t *answer = arena_allocate(report->arena, DNS_LARGEST_ANSWER, 1);
    struct dns_question question, repeated;
    if (!dns_read_query(query, source->size, &question))
        return false;
    require(!question.name[strspn(question.name, "abcdefghijklmnopqrstuvwxyz0123456789-_.")]);
    require(strlen(question.name) <= 253 && !strstr(question.name, ".."));
    size_t size =
        dns_write_answer(query, &question, DNS_NO_ERROR, (uint8_t[]){198, 18, 0, 2}, answer);
    require(size <= DNS_LARGEST_ANSWER && !dns_read_query(answer, size, &repeated));
    answer[2] = query[2];
    require(dns_read_query(answer, size, &repeated) && !strcmp(repeated.name, question.name));
    return *question.name;
}

bool fuzz_opening(struct report *report, const struct source *source)
{
    struct opening opening = opening_read(exact_copy(report->arena, source));
    require(strlen(opening.host) < HOST_SIZE && !strpbrk(opening.host, "\r\n /@"));
    return *opening.host;
}

bool fuzz_proxy_settings(struct report *report, const struct source *source)
{
    struct company_proxies proxies;
    char *environment[] = {(char *)text_concat(report->arena, "https_proxy=", source->text),
                           (char *)text_concat(report->arena, "no_proxy=", source->text), NULL};
    company_proxy_read(environment, &proxies);
    company_proxy_choose(&proxies, &(struct endpoint){"a.test", HTTPS_PORT}, false);
    company_proxy_choose(&proxies, &(struct endpoint){"203.0.113.7", HTTPS_PORT}, false);
    const struct company_proxy *proxy = &proxies.for_rest;
    if (!proxy->variable || proxy->problem)
        return false;
    require(*proxy->address.host && proxy->address.port &&
            http_line_size(span_of(proxy->fields)) == strlen(proxy->fields));
    return true;
}

/* The command gets a copy, so a key that lies between the certificates must be left out. */
bool fuzz_certificates(struct report *report, const struct source *source)
{
    static const char own[] = "-----BEGIN CERTIFICATE-----\n-----END CERTIFICATE-----\n";
    struct arena *arena = report->arena;
    struct host host = home_host(report);
    const char *file = home_write(&host, "roots/0123abcd.0", source->text, source->size);
    char *environment[] = {
        text_concat(arena, "SSL_CERT_FILE=", home_write(&host, "own.pem", own, strlen(own))),
        text_concat(arena, "SSL_CERT_DIR=", path_parent(arena, file)), NULL};
    struct runtime_mark mark = runtime_mark();
    struct span roots = trusted_roots_read(environment);
    runtime_rewind(mark);
    text_list pieces = text_split(arena, text_copy(arena, roots.at, roots.size), '-');
    free((char *)roots.at);
    /* Each block has four runs of five dashes, and a label between the first two. */
    require(pieces.count % 20 == 1);
    for (size_t i = 0; i + 1 < pieces.count; i += 20)
        require(text_ends_with(pieces.items[i + 5], " CERTIFICATE") &&
                text_equal(pieces.items[i], i ? "\n" : ""));
    return roots.size > strlen(own);
}

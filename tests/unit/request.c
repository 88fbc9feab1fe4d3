/* The proxy's reading of a request. */
#include "stub/proxy/heads.h"

#include "tests/property/random.h"
#include "tests/unit/unit.h"

#define VERSION " HTTP/1.1\r\n"

static struct request_head request;
static char forward[32768];

/* As the proxy's port does. */
static bool accepts(const char *head)
{
    char note[NOTE_SIZE], *copy = unit_exact_copy(head, strlen(head));
    struct span block = {copy, http_block_size((struct span){copy, strlen(head)})};
    struct queue out = {.bytes = forward, .room = sizeof forward - 1};
    bool accepted = http_read_request(block, &request) &&
                    (request.form == TARGET_TUNNEL || request.form == TARGET_HTTP_URL);
    if (accepted)
        heads_write_request(&(struct destination){request.target, .takes_one_request = true},
                            &request, &out, note);
    free(copy);
    forward[out.end] = '\0';
    return accepted;
}

static void expect(const char *head, const char *host, unsigned port, bool tunnel)
{
    assert_true(accepts(head));
    assert_string_equal(request.target.host, host);
    assert_int_equal(request.target.port, port);
    assert_int_equal(request.form == TARGET_TUNNEL, tunnel);
}

static void the_target_is_normalised(void **state)
{
    (void)state;
    expect("CONNECT A.Test.:443" VERSION "\r\n", "a.test", 443, true);
    expect("CONNECT [::FFFF:1.2.3.4]:65535 HTTP/1.0\r\n\r\n", "::ffff:1.2.3.4", 65535, true);
    expect("GET HTTP://a.test?q" VERSION "\r\n", "a.test", 0, false);
    assert_string_equal(forward, "GET /?q" VERSION "Host: a.test\r\nConnection: close\r\n\r\n");
}

static void the_server_gets_the_checked_host_and_no_proxy_header(void **state)
{
    (void)state;
    expect("POST http://a.test:81/p" VERSION "hOsT: b.test\r\nProxy-Authorization: x\r\n"
           "Connection: keep-alive\r\nHostile: kept\r\n\r\n",
           "a.test", 81, false);
    assert_string_equal(forward, "POST /p" VERSION "Host: a.test:81\r\nHostile: kept\r\n"
                                 "Connection: close\r\n\r\n");
}

static void anything_ambiguous_is_refused(void **state)
{
    static const char *const lines[] = {"",
                                        "CONNECT a",
                                        "CONNECT a:0",
                                        "CONNECT a:080",
                                        "CONNECT a:65536",
                                        "CONNECT a:100000",
                                        "CONNECT a:1/",
                                        "CONNECT :1",
                                        "CONNECT a..b:1",
                                        "CONNECT ::1:1",
                                        "CONNECT [fe80::1%lo]:1",
                                        "CONNECT http://a/",
                                        "GET /",
                                        "GET https://a/",
                                        "GET http://a@b/",
                                        "GET http://a:1@b/",
                                        "GET http://a\\b/",
                                        "GET http://a#b",
                                        "GET http://a/ b",
                                        "GET  http://a/"};
    static const char *const headers[] = {" folded\r\n",
                                          "A : b\r\n",
                                          "A: b\nC: d\r\n",
                                          "A: b\rC\r\n",
                                          "A\r\n",
                                          "A: \x7F\r\n",
                                          "Host: a\r\nHost: a\r\n",
                                          "Host: a b\r\n",
                                          "Content-Length: 1\r\nContent-Length: 1\r\n",
                                          "Content-Length: 1, 1\r\n",
                                          "Content-Length: -1\r\n",
                                          "Content-Length:\r\n",
                                          "Content-Length: 18446744073709551617\r\n",
                                          "Transfer-Encoding: identity\r\n",
                                          "Transfer-Encoding: chunked\r\nContent-Length: 0\r\n",
                                          "Connection: close, Content-Length\r\n"};
    struct arena *arena = unit_arena(state);
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        if (accepts(text_concat(arena, lines[i], VERSION "\r\n")))
            fail_msg("accepted: %s", lines[i]);
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        assert_false(accepts(text_format(arena, "GET http://a/" VERSION "%s\r\n", headers[i])));
}

static void sizes_are_bounded(void **state)
{
    struct arena *arena = unit_arena(state);
    assert_true(accepts(text_format(arena, "CONNECT %0255d:1" VERSION "\r\n", 0)));
    assert_int_equal(strlen(request.target.host), 255);
    assert_false(accepts(text_format(arena, "CONNECT %0256d:1" VERSION "\r\n", 0)));
    assert_true(accepts(text_format(arena, "GET http://a/%016300d" VERSION "\r\n", 0)));
}

static void a_damaged_head_still_forwards_one_head(void **state)
{
    (void)state;
    size_t accepted = 0;
    for (int round = 0; round < 100000; round++) {
        char head[] = "GET http://a.test:81/p?q" VERSION "Host: b\r\nA: b\r\n\r\n";
        for (int i = 0; i < 2; i++)
            head[random_below(sizeof head - 1)] = "\r\n :/@[].a0\xFF"[random_below(13)];
        if (!accepts(head))
            continue;
        accepted++;
        assert_ptr_equal(strstr(forward, "\r\n\r\n"), forward + strlen(forward) - 4);
        assert_null(strpbrk(request.target.host, "\r\n /@[]\xFF"));
    }
    assert_true(accepted > 1000);
}

UNIT_MAIN(UNIT(the_target_is_normalised),
          UNIT(the_server_gets_the_checked_host_and_no_proxy_header),
          UNIT(anything_ambiguous_is_refused), UNIT(sizes_are_bounded),
          UNIT(a_damaged_head_still_forwards_one_head))

/* What each side of a connection to a secret's host is sent, however the bytes are cut up. */
#include "stub/proxy/conversation.h"

#include "tests/fuzz/proxy_targets.h"
#include "tests/unit/unit.h"

#define GET "GET / HTTP/1.1\r\nHost: a.test\r\n"
#define POST "POST / HTTP/1.1\r\nHost: a.test\r\n"
#define CHUNKED "Transfer-Encoding: chunked\r\n\r\n"
#define ASKED "X-Key: " PLAYED_PLACEHOLDER "\r\n"
#define GIVEN "X-Key: " PLAYED_VALUE "\r\nAccept-Encoding: identity\r\n"
#define OK "HTTP/1.1 200 OK\r\n"
#define EMPTY OK "Content-Length: 0\r\n\r\n"
#define STARS "*****************"

static struct played play(void **state, const char *client, const char *server, size_t step)
{
    return play_conversation(unit_arena(state), span_of(client), span_of(server), step);
}

static void expect(void **state, const char *client, const char *server, const char *to_server,
                   const char *to_client)
{
    for (size_t step = 1; step < 200; step += 1 + step / 4) {
        struct played played = play(state, client, server, step);
        assert_string_equal(played.to_server, to_server);
        assert_string_equal(played.to_client, to_client);
    }
}

static void a_response_with_no_body_is_not_waited_for(void **state)
{
    static const char *const cases[][2] = {
        {"HEAD / HTTP/1.1\r\nHost: a.test\r\n\r\n", OK "Content-Length: 9\r\n\r\n"},
        {GET "\r\n", "HTTP/1.1 204\r\n\r\n"},
        {GET "\r\n", "HTTP/1.1 304 Not Modified\r\n" CHUNKED},
        {GET "\r\n", "HTTP/1.1 103 Early Hints\r\n\r\n" EMPTY},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *answers = text_concat(unit_arena(state), cases[i][1], EMPTY);
        expect(state, text_concat(unit_arena(state), cases[i][0], "\r\n" GET ASKED "\r\n"), answers,
               text_concat(unit_arena(state), cases[i][0], GET GIVEN "\r\n"), answers);
    }
}

static void basic_is_decoded_filled_and_encoded(void **state)
{
    expect(state, GET "authorization: basic bWU6UExBQ0VIT0xERVI=\r\nAccept-Encoding: gzip\r\n\r\n",
           EMPTY,
           GET "authorization: Basic bWU6dGhlLW1hZGUtdXAtdmFsdWU=\r\n"
               "Accept-Encoding: identity\r\n\r\n",
           EMPTY);
    static const char other[] = GET "Authorization: Basic bWU6eW91\r\nAccept-Encoding: br\r\n\r\n";
    expect(state, other, EMPTY, other, EMPTY);
}

static void a_repeated_value_is_masked_wherever_it_is_cut(void **state)
{
    expect(state, GET "\r\n",
           OK "A: " PLAYED_VALUE "\r\nContent-Length: 19\r\n\r\n<" PLAYED_VALUE ">", GET "\r\n",
           OK "A: " STARS "\r\nContent-Length: 19\r\n\r\n<" STARS ">");
    expect(state, GET "\r\n", OK "\r\n" PLAYED_VALUE, GET "\r\n", OK "\r\n" STARS);
    struct played played = play(
        state, GET "\r\n",
        OK CHUNKED "4\r\nthe-\r\nE\r\nmade-up-value\n\r\n0\r\nA: " PLAYED_VALUE "\r\n\r\n", 999);
    assert_string_equal(played.to_client,
                        OK CHUNKED "12\r\n" STARS "\n\r\n0\r\nA: " STARS "\r\n\r\n");
}

static void what_is_held_back_says_nothing_of_the_value(void **state)
{
    struct mask mask = {span_of(PLAYED_VALUE), NULL};
    (void)state;
    assert_int_equal(masks_undecided_size(&mask, span_of("line\nthe-m")), 5);
    assert_int_equal(masks_undecided_size(&mask, span_of("line\nwrong")), 5);
    assert_int_equal(masks_undecided_size(&mask, span_of("line\n")), 0);
}

static void no_request_follows_one_whose_body_may_be_unread(void **state)
{
    static const char closing[] = OK "Content-Length: 0\r\nConnection: close\r\n\r\n";
    expect(state, GET "Content-Length: 1\r\n\r\nx" GET ASKED "\r\n", EMPTY EMPTY,
           GET "Content-Length: 1\r\n\r\nx", closing);
    expect(state, POST "Content-Length: 9\r\n\r\nx", EMPTY, POST "Content-Length: 9\r\n\r\nx",
           closing);
}

static void a_bad_chunk_ends_the_connection(void **state)
{
    static const char *const bodies[] = {"-1\r\n",
                                         " 1\r\n",
                                         "1\nx\r\n",
                                         "1\r\nxy\r\n",
                                         "1;\"\r\nx\r\n",
                                         "10000000000000001\r\n",
                                         "0\r\nHost: b\r\n\r\n",
                                         "0\r\n x\r\n\r\n"};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        struct played played =
            play(state, text_concat(unit_arena(state), POST ASKED CHUNKED, bodies[i]), EMPTY, 999);
        assert_string_equal(played.to_server, "");
        assert_non_null(strstr(played.to_client, "400 Bad Request"));
    }
}

static void a_bad_response_is_not_passed_for_a_good_one(void **state)
{
    static const char *const responses[] = {OK "Content-Length: 1\r\n" CHUNKED,
                                            "HTTP/1.1 2 OK\r\n\r\n",
                                            "HTTP/1.1 101 Not Asked For\r\n\r\n"};
    for (size_t i = 0; i < COUNT_OF(responses); i++)
        assert_non_null(strstr(play(state, GET "\r\n", responses[i], 7).to_client, "502 Bad"));
    assert_true(play(state, GET "\r\n", OK CHUNKED "1\r\nxy\r\n", 7).is_broken);
}

static void a_declined_upgrade_stays_http(void **state)
{
    expect(state, GET "Upgrade: a\r\n\r\n" GET ASKED "\r\n", EMPTY EMPTY,
           GET "Upgrade: a\r\n\r\n" GET GIVEN "\r\n", EMPTY EMPTY);
    expect(state, GET "Upgrade: a\r\n\r\n" GET ASKED "\r\n", "HTTP/1.1 101\r\n\r\nraw",
           GET "Upgrade: a\r\n\r\n" GET ASKED "\r\n", "HTTP/1.1 101\r\n\r\nraw");
}

UNIT_MAIN(UNIT(a_response_with_no_body_is_not_waited_for),
          UNIT(basic_is_decoded_filled_and_encoded),
          UNIT(a_repeated_value_is_masked_wherever_it_is_cut),
          UNIT(what_is_held_back_says_nothing_of_the_value),
          UNIT(no_request_follows_one_whose_body_may_be_unread),
          UNIT(a_bad_chunk_ends_the_connection), UNIT(a_bad_response_is_not_passed_for_a_good_one),
          UNIT(a_declined_upgrade_stays_http))

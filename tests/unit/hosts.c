/* What the proxy may reach. Nothing here makes a socket or looks a name up. */
#include "stub/blob/hosts.h"

#include "compiler/emit/writer.h"
#include "tests/unit/unit.h"

static struct ip_address parsed(const char *text)
{
    struct ip_address address;
    assert_true(hosts_parse_address(text, &address));
    return address;
}

static void expect_special(const char *text, bool special)
{
    struct ip_address address = parsed(text);
    if (hosts_is_special(&address) != special)
        fail_msg("%s is %s", text, special ? "taken for public" : "refused");
}

/* Plain, mapped, behind NAT64 and behind 6to4. */
static void expect_in_every_form(struct arena *arena, uint32_t number, bool special)
{
    const char *dotted = text_format(arena, "%u.%u.%u.%u", number >> 24, number >> 16 & 255,
                                     number >> 8 & 255, number & 255);
    expect_special(dotted, special);
    expect_special(text_concat(arena, "::ffff:", dotted), special);
    expect_special(text_concat(arena, "64:ff9b::", dotted), special);
    expect_special(text_format(arena, "2002:%x:%x::1", number >> 16, number & 0xFFFF), special);
}

static void each_ipv4_range_ends_where_it_should(void **state)
{
    static const uint32_t ranges[][2] = {
        {0, 0x00FFFFFF},          {0x0A000000, 0x0AFFFFFF}, {0x64400000, 0x647FFFFF},
        {0x7F000000, 0x7FFFFFFF}, {0xA83F8110, 0xA83F8110}, {0xA9FE0000, 0xA9FEFFFF},
        {0xAC100000, 0xAC1FFFFF}, {0xC0000000, 0xC00000FF}, {0xC0A80000, 0xC0A8FFFF},
        {0xC6120000, 0xC613FFFF}, {0xE0000000, UINT32_MAX}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        expect_in_every_form(unit_arena(state), ranges[i][0], true);
        expect_in_every_form(unit_arena(state), ranges[i][1], true);
        if (ranges[i][0])
            expect_in_every_form(unit_arena(state), ranges[i][0] - 1, false);
        if (ranges[i][1] != UINT32_MAX)
            expect_in_every_form(unit_arena(state), ranges[i][1] + 1, false);
    }
}

static void only_global_ipv6_is_public(void **state)
{
    static const char *const special[] = {"::",      "::1",          "::127.0.0.1", "fe80::1",
                                          "fec0::1", "fc00::",       "fd12::1",     "ff02::1",
                                          "2001::1", "64:ff9b:1::1", "1fff::",      "4000::"};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(special); i++)
        expect_special(special[i], true);
    expect_special("2001:db8::1", false);
    expect_special("3fff::1", false);
}

static struct blob listing(struct arena *arena)
{
    static const struct blob_record records[] = {
        {BLOB_HOST_EXACT, .data = "one.test"},
        {BLOB_HOST_SUBDOMAINS, .value = 443, .data = "many.test"},
        {BLOB_HOST_EXACT, .value = 80, .data = "10.0.0.1"},
        {BLOB_HOST_EXACT, .data = "0:0::1"},
        {BLOB_HOST_SUBDOMAINS, .data = "0.0.2"}};
    struct writer writer = writer_start(arena);
    for (size_t i = 0; i < COUNT_OF(records); i++)
        writer_add(&writer, BLOB_HOSTS, records[i]);
    const struct buffer *section = &writer.sections[BLOB_HOSTS];
    const uint8_t *bytes = (const uint8_t *)section->bytes;
    return (struct blob){.sections[BLOB_HOSTS] = {bytes, bytes + section->size}};
}

static void names_match_whole_labels_and_ports(void **state)
{
    static const struct {
        const char *host;
        unsigned port;
        long index;
    } cases[] = {{"one.test", 1, 0},      {"a.one.test", 1, -1},     {"one.test.x", 1, -1},
                 {"a.many.test", 443, 1}, {"a.b.many.test", 443, 1}, {"a.many.test", 80, -1},
                 {"many.test", 443, -1},  {"toomany.test", 443, -1}, {".many.test", 443, -1},
                 {"10.0.0.1", 80, 2},     {"::ffff:a00:1", 80, 2},   {"10.0.0.1", 81, -1},
                 {"::1", 9, 3},           {"10.0.0.2", 80, -1},      {"", 80, -1}};
    struct blob blob = listing(unit_arena(state));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(hosts_find(&blob, cases[i].host, cases[i].port), cases[i].index);
}

static void a_special_address_needs_its_own_entry(void **state)
{
    struct blob blob = listing(unit_arena(state));
    struct ip_address listed = parsed("10.0.0.1"), next = parsed("10.0.0.2"),
                      public = parsed("203.0.113.1");
    assert_true(hosts_may_reach(&blob, &listed, 80));
    assert_false(hosts_may_reach(&blob, &listed, 443));
    assert_false(hosts_may_reach(&blob, &next, 80));
    assert_true(hosts_may_reach(&blob, &public, 80));
}

UNIT_MAIN(UNIT(each_ipv4_range_ends_where_it_should), UNIT(only_global_ipv6_is_public),
          UNIT(names_match_whole_labels_and_ports), UNIT(a_special_address_needs_its_own_entry))

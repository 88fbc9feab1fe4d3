#include "grammar/address/address.h"

#include "tests/unit/unit.h"

static void addresses_are_split_and_normalised(void **state)
{
    static const struct {
        const char *text;
        struct address parsed;
    } cases[] = {{"Example.ORG.:443", {"example.org", 443, false}},
                 {"*.example.org", {"example.org", 0, true}},
                 {"127.0.0.1:65535", {"127.0.0.1", 65535, false}},
                 {"[::FFFF:1.2.3.4]:1", {"::ffff:1.2.3.4", 1, false}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct address address;
        assert_true(address_parse(unit_arena(state), cases[i].text, &address));
        assert_string_equal(address.host, cases[i].parsed.host);
        assert_int_equal(address.port, cases[i].parsed.port);
        assert_int_equal(address.wildcard, cases[i].parsed.wildcard);
    }
}

static void malformed_addresses_are_refused(void **state)
{
    static const char *const texts[] = {
        "",    ":80", "a:",  "a:0", "a:080", "a:65536", "a:100000", "a:80x", "a..b", "-a",
        "a b", "**",  "a.*", "::1", "[::1",  "[]",      "a/b",      "a\n",   "\xFF"};
    struct address address;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (address_parse(unit_arena(state), texts[i], &address))
            fail_msg("accepted \"%s\"", texts[i]);
}

static void a_name_has_at_most_253_characters(void **state)
{
    char name[255] = {0};
    struct address address;
    assert_true(address_parse(unit_arena(state), memset(name, 'a', 253), &address));
    assert_false(address_parse(unit_arena(state), memset(name, 'a', 254), &address));
}

UNIT_MAIN(UNIT(addresses_are_split_and_normalised), UNIT(malformed_addresses_are_refused),
          UNIT(a_name_has_at_most_253_characters))

/* Reading Landlock's audit records. These are written out here, and no log is opened. */
#include "stub/supervisor/hints.h"

#include "tests/unit/unit.h"

enum { OURS = 286 };

static void deny(void **state, struct hints *hints, const char *domain, const char *rest)
{
    const char *record =
        text_format(unit_arena(state),
                    "5,9,7,-;audit: type=1423 audit(1.5:3): domain=%s blockers=%s\n", domain, rest);
    hints_read_record(hints, record, OURS);
}

static void name_owner(void **state, struct hints *hints, const char *domain, unsigned process)
{
    const char *record =
        text_format(unit_arena(state),
                    "5,9,7,-;audit: type=1424 audit(1.5:3): domain=%s status=allocated "
                    "mode=enforcing pid=%u uid=1000 exe=\"/bin/x\" comm=\"x\"\n",
                    domain, process);
    hints_read_record(hints, record, OURS);
}

static void each_kind_is_described(void **state)
{
    static const char *const cases[][2] = {
        {"fs.read_file path=\"/a\" dev=\"vda\" ino=3", "denied: read /a"},
        {"fs.read_dir path=\"/a\"", "denied: read /a"},
        {"fs.execute,fs.read_file path=\"/a\"", "denied: exec /a"},
        {"fs.write_file,fs.read_file path=\"/a\"", "denied: write /a"},
        {"fs.make_reg path=\"/a\"", "denied: write /a"},
        {"fs.read_file path=2F6120C3A9 ino=3", "denied: read /a \xC3\xA9"},
        {"fs.read_file path=\"/a;b\"", "denied: read /a;b"},
        {"net.connect_tcp daddr=127.0.0.1 dest=80",
         "denied: connect to port 80: add --connect-port 80"},
        {"net.bind_tcp saddr=127.0.0.1 src=81", "denied: bind to port 81: add --bind-port 81"},
        {"net.connect_send_udp dest=53", "denied: net.connect_send_udp"},
        {"scope.signal opid=1 ocomm=\"init\"", "denied: scope.signal"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct hints hints = {0};
        deny(state, &hints, "1a", cases[i][0]);
        assert_int_equal(hints.count, 1);
        assert_string_equal(hints.denials[0].line, cases[i][1]);
    }
}

static void only_our_domain_is_kept_and_each_denial_once(void **state)
{
    struct hints hints = {0};
    deny(state, &hints, "2b", "fs.read_file path=\"/theirs\"");
    name_owner(state, &hints, "2b", OURS * 10);
    assert_string_equal(hints.own_domain, "");
    deny(state, &hints, "1a", "fs.read_file path=\"/ours\"");
    name_owner(state, &hints, "1a", OURS);
    deny(state, &hints, "1a", "fs.read_file path=\"/ours\"");
    deny(state, &hints, "2b", "fs.read_file path=\"/later\"");
    name_owner(state, &hints, "3c", OURS);
    assert_string_equal(hints.own_domain, "1a");
    assert_int_equal(hints.count, 1);
    assert_string_equal(hints.denials[0].line, "denied: read /ours");
}

static void flood(void **state, struct hints *hints, const char *domain)
{
    for (int i = 0; i < 3 * HINTS_MOST; i++)
        deny(state, hints, domain, text_format(unit_arena(state), "fs.read_file path=\"/%d\"", i));
}

static void a_flood_does_not_push_out_our_first_denial(void **state)
{
    struct hints hints = {0};
    flood(state, &hints, "2b");
    deny(state, &hints, "1a", "fs.read_file path=\"/ours\"");
    name_owner(state, &hints, "1a", OURS);
    flood(state, &hints, "1a");
    assert_int_equal(hints.count, HINTS_MOST);
    assert_string_equal(hints.denials[0].line, "denied: read /ours");
}

static void a_long_path_is_not_advised_in_part(void **state)
{
    struct hints hints = {0};
    deny(state, &hints, "1a", text_format(unit_arena(state), "fs.read_file path=\"/%0999d\"", 0));
    assert_non_null(strstr(hints.denials[0].line, "0..."));
}

static void a_record_may_end_anywhere(void **state)
{
    const char *whole =
        "audit: type=1423 audit(1.5:3): domain=1a blockers=fs.read_file path=2F6120";
    for (size_t size = 0; size <= strlen(whole); size++) {
        struct hints hints = {0};
        char *cut =
            unit_exact_copy(text_format(unit_arena(state), "%.*s", (int)size, whole), size + 1);
        hints_read_record(&hints, cut, OURS);
        assert_int_equal(hints.count, strstr(cut, "blockers=") != NULL);
        free(cut);
    }
}

UNIT_MAIN(UNIT(each_kind_is_described), UNIT(only_our_domain_is_kept_and_each_denial_once),
          UNIT(a_flood_does_not_push_out_our_first_denial),
          UNIT(a_long_path_is_not_advised_in_part), UNIT(a_record_may_end_anywhere))

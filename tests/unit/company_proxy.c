/* The reading of https_proxy and no_proxy. */
#include "stub/proxy/company_proxy.h"

#include "tests/unit/unit.h"

static struct company_proxies proxies;

static const struct company_proxy *choose(void **state, const char *url, const char *exceptions,
                                          const char *target)
{
    struct endpoint server;
    char *environment[] = {(char *)text_concat(unit_arena(state), "https_proxy=", url),
                           (char *)text_concat(unit_arena(state), "NO_PROXY=", exceptions), NULL};
    company_proxy_read(environment, &proxies);
    assert_true(http_read_endpoint(span_of(target), &server));
    return company_proxy_choose(&proxies, &server, false);
}

static void a_url_is_read_as_people_write_it(void **state)
{
    static const struct {
        const char *url, *host;
        unsigned port;
        const char *credentials;
    } cases[] = {{"proxy:3128", "proxy", 3128, ""},
                 {" HTTP://Proxy.test/ ", "proxy.test", 80, ""},
                 {"http://[::1]:8", "::1", 8, ""},
                 {"http://me@proxy", "proxy", 80, "me:"},
                 {"http://CORP%5Cme:a%3A%zz%4@proxy:1/", "proxy", 1, "CORP\\me:a:%zz%4"},
                 {"http://me:a@b/c#d@proxy:1", "proxy", 1, "me:a@b/c#d"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct company_proxy *proxy = choose(state, cases[i].url, "", "a.test:443");
        assert_null(proxy->problem);
        assert_string_equal(proxy->address.host, cases[i].host);
        assert_int_equal(proxy->address.port, cases[i].port);
        assert_string_equal(proxy->credentials, cases[i].credentials);
    }
    assert_null(choose(state, "", "", "a.test:443"));
    assert_non_null(choose(state, "http://proxy:99999", "", "a.test:443")->problem);
}

static void no_proxy_takes_names_ports_and_ranges(void **state)
{
    /* The list, a server that it excepts, and one that it does not. */
    static const char *const cases[][3] = {
        {"", "localhost:443", "localhost.test:443"},
        {"", "127.1.2.3:443", "128.0.0.1:443"},
        {"x, A.test", "b.a.test:443", "ba.test:443"},
        {".a.test x", "a.test:443", "a.test.b:443"},
        {"*.a.test", "c.b.a.test:443", "test:443"},
        {"a.test:8443", "a.test:8443", "a.test:443"},
        {"10.0.0.0/9", "10.127.0.1:443", "10.128.0.1:443"},
        {"0.0.7,10.0.0.8,10.0.0.0/,10.0.0.0/33", "10.0.0.8:443", "10.0.0.7:443"},
        {"fd00::/8", "[fd12::1]:443", "[fe00::1]:443"},
        {"[fd00:0::7]:443", "[fd00::7]:443", "[fd00::7]:444"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(choose(state, "proxy", cases[i][0], cases[i][1]));
        assert_non_null(choose(state, "proxy", cases[i][0], cases[i][2]));
    }
    assert_null(choose(state, "proxy", "*", "a.test:443"));
}

UNIT_MAIN(UNIT(a_url_is_read_as_people_write_it), UNIT(no_proxy_takes_names_ports_and_ranges))

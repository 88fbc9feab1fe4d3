#!/usr/bin/env bats
# Clients that know of no proxy variable, under a list of hosts.

load ../e2e/helpers
load ../e2e/island

@test "Java's HttpClient reaches a listed host, and no other" {
    make_island
    echo 'import java.net.http.*; public class Get { public static void main(String[] a) throws Exception {
        var request = HttpRequest.newBuilder(java.net.URI.create(a[0])).build();
        System.out.print(HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).body()); } }' >Get.java
    javac Get.java
    works on_island java Get http://a.dns.test/file
    works on_island bulle java --allow-host a.dns.test -- java Get http://a.dns.test/file
    prints_exactly secret
    exits 1 on_island bulle java --allow-host one.test -- java Get http://a.dns.test/file
    says "add --allow-host a.dns.test"
}

@test "psql reaches PostgreSQL by name and on the host's loopback" {
    programs=$(echo /usr/lib/postgresql/*/bin)
    make_island
    "$programs/initdb" -A trust -U tester "$OUTSIDE/data" >/dev/null
    echo 'host all all 0.0.0.0/0 trust' >>"$OUTSIDE/data/pg_hba.conf"
    on_island "$programs/pg_ctl" -w -D "$OUTSIDE/data" -l "$TOP/log" -o "-h 0.0.0.0 -k $TOP" start 3>&-
    head -n 1 "$OUTSIDE/data/postmaster.pid" >>"$TOP/started"
    for host in a.dns.test 127.0.0.1; do
        query=("$programs/psql" -h "$host" -U tester -Atc 'select 6 * 7' postgres)
        works on_island bulle tool --allow-host "$host:5432" -- "${query[@]}"
        prints_exactly 42
        exits 2 on_island bulle tool --allow-host "$host:5433" -- "${query[@]}"
    done
}

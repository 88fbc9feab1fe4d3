# shellcheck shell=bash
# What a list of hosts and a secret cost: at launch, in memory, in throughput and for each request.

openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench \
    -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem 2>/dev/null
export BENCH_TOKEN=a-made-up-value-for-the-bench
"$BUILD/bullec" network --allow-host one.test -o "$TOP/hosts.blob" -- /usr/bin/true
"$BUILD/bullec" network --secret BENCH_TOKEN@one.test -o "$TOP/secret.blob" -- /usr/bin/true

# Two races, since the kernel's work after a long launch would be counted against the next.
for blob in hosts secret; do
    enter 'bare /usr/bin/true' /usr/bin/true
    enter "bulle-exec, with $blob.blob" bulle-exec "$TOP/$blob.blob"
    race "$ROUNDS"
done

cp "$SOURCE/tests/bench/proxy.py" .
SSL_CERT_FILE=$PWD/cert.pem python3 proxy.py measure "$BUILD/bulle"
unset BENCH_TOKEN

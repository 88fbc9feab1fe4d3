# shellcheck shell=bash
# The proxy's memory with many connections, and its throughput beside a direct connection.

cp "$SOURCE/tests/bench/proxy.py" .
python3 proxy.py measure "$BUILD/bulle"

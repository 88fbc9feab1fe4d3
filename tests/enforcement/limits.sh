#!/bin/sh
# Resource limits refuse work, and the command cannot lift them. Only a guest is sure to have a
# delegated cgroup with controllers.
# shellcheck source=tests/enforcement/harness
. "${0%/*}/harness"

CGROUPS=/sys/fs/cgroup
DELEGATED=$CGROUPS/delegated

# in_own_cgroup SCRIPT OPTION...: the script can read its cgroup, which is $own.
in_own_cgroup() {
    script=$1
    shift
    bulle tool --rox "$PROBE" --ro $CGROUPS "$@" -- \
        sh -c "probe=$PROBE own=$CGROUPS\$(cut -d : -f 3 /proc/self/cgroup); $script"
}

test_memory_kills_and_says_so() {
    only_in_guests
    not_through session "going over --memory ends the whole session"
    exits 137 bulle --memory 16M -- "$PROBE" use-memory 32
    says "killed for going over its --memory limit"
    allowed bulle --memory 64M -- "$PROBE" use-memory 32
    [ ! -s "$TOP/output" ]
    no_cgroup_is_left
}

test_memory_ends_the_parent_of_a_greedy_child() {
    only_in_guests
    not_through session "going over --memory ends the whole session"
    exits 137 in_own_cgroup "\$probe use-memory 32; sleep 20" --memory 16M
    says "--memory limit"
}

test_cpu_throttles() {
    only_in_guests
    set -- "\$probe use-processor 150 && grep nr_throttled \$own/cpu.stat"
    allowed in_own_cgroup "$1" --cpu 30%
    grep -x 'nr_throttled [1-9][0-9]*' "$TOP/output"
    allowed in_own_cgroup "$1" --cpu 400%
    says "nr_throttled 0"
}

test_nproc_counts_the_command_and_its_children_only() {
    only_in_guests
    not_through session "its launcher counts towards --nproc"
    allowed bulle --nproc 4 -- "$PROBE" use-processes 3
    denied bulle --nproc 4 -- "$PROBE" use-processes 4
    allowed bulle --nproc 5 --timeout 1m -- "$PROBE" use-processes 4
    denied bulle --nproc 4 --timeout 1m -- "$PROBE" use-processes 4
    no_cgroup_is_left
}

test_a_blob_carries_its_limits() {
    only_in_guests
    not_through session "its launcher counts towards --nproc"
    bullec --nproc 2 --rox "$PROBE" -o "$TOP/blob"
    allowed bulle-exec "$TOP/blob" -- "$PROBE" use-processes 1
    denied bulle-exec "$TOP/blob" -- "$PROBE" use-processes 2
}

test_the_cgroup_files_cannot_be_written() {
    only_in_guests
    for change in "\$own/pids.max max" "\$own/memory.max max" "$DELEGATED/shell/cgroup.procs 0"; do
        denied in_own_cgroup "\$probe put $change" --nproc 8 --memory 64M
        says "Permission denied"
    done
    # It is the sandbox that refuses: the files are this user's.
    allowed in_own_cgroup "test -O \$own/pids.max" --nproc 8
    allowed "$PROBE" put $DELEGATED/shell/cgroup.procs 0
}

test_a_child_cannot_be_born_in_another_cgroup() {
    only_in_guests
    allowed bulle -- "$PROBE" clone-into $DELEGATED/shell
    for limit in --nproc=8 --memory=64M --cpu=100% --timeout=1m; do
        denied bulle $limit -- "$PROBE" clone-into $DELEGATED/shell
    done
}

is_not_enforced() {
    reason=$1
    shift
    allowed bulle "$@" --nproc 2 -- "$PROBE" use-processes 2
    says "--nproc is not enforced here: $reason"
    exits 2 bulle "$@" --nproc 2 --strict-limits -- "$PROBE" write started
    [ ! -e started ]
}

test_a_policy_that_can_write_the_cgroups_is_not_called_limited() {
    only_in_guests
    for path in /sys $CGROUPS $DELEGATED/shell/cgroup.procs; do
        is_not_enforced "the policy can write the cgroup files" --rw "$path"
        allowed bulle show --rw "$path" --nproc 2
        says "NOT ENFORCED"
    done
    denied bulle --ro $CGROUPS --nproc 2 --strict-limits -- "$PROBE" use-processes 2
    no_cgroup_is_left
}

test_nor_is_one_that_can_write_a_second_mount_of_them() {
    machine cgroups-twice
    is_not_enforced "the policy can write the cgroup files" --rw /run/second
    denied bulle --nproc 2 --strict-limits -- "$PROBE" use-processes 2
}

test_nor_is_one_that_reaches_them_through_a_variable() {
    only_in_guests
    mkdir -p "$HOME/.config/bulle/profiles"
    # shellcheck disable=SC2016 # bulle's variable
    echo 'rw = ["$XDG_RUNTIME_DIR/cgroup"]' >"$HOME/.config/bulle/profiles/runtime.toml"
    export XDG_RUNTIME_DIR=/sys/fs
    is_not_enforced "the policy can write the cgroup files" runtime
}

test_without_a_cgroup_a_limit_warns_or_refuses() {
    machine no-cgroup
    is_not_enforced "no cgroup is delegated to you"
}

test_cgroups_are_found_wherever_they_are_mounted() {
    machine cgroups-elsewhere
    not_through session "its launcher counts towards --nproc"
    [ ! -e $DELEGATED ]
    allowed bulle --nproc 2 --strict-limits -- "$PROBE" use-processes 1
    denied bulle --nproc 2 --strict-limits -- "$PROBE" use-processes 2
    allowed bulle doctor
    says "memory, cpu and pids, in /run/control groups/delegated"
}

# is_hard NAME LIMIT NUMBER: the number is the limit in the kernel's unit.
is_hard() {
    allowed bulle "--$1" "$2" -- "$PROBE" raise "$1" "$3"
    denied bulle "--$1" "$2" -- "$PROBE" raise "$1" $(($3 + 1))
    allowed bulle -- "$PROBE" raise "$1" $(($3 + 1))
}

test_nofile_is_soft_and_hard() {
    allowed bulle --nofile 16 -- "$PROBE" use-descriptor 15
    denied bulle --nofile 16 -- "$PROBE" use-descriptor 16
    on_macos || denied bulle --nofile 16 --timeout 1m -- "$PROBE" use-descriptor 16
    is_hard nofile 16 16
}

test_fsize_is_soft_and_hard() {
    allowed bulle --fsize 4K -- "$PROBE" use-file-size 4096
    denied bulle --fsize 4K -- "$PROBE" use-file-size 4097
    is_hard fsize 4K 4096
}

test_cpu_time_is_soft_and_hard() {
    on_macos || allowed bulle tool --cpu-time 7s -- grep -E 'cpu time +7 +7 ' /proc/self/limits
    is_hard cpu-time 7s 7
}

test_cpu_time_kills_a_process_that_spins() {
    needs_linux "SIGKILL at the hard limit"
    # It is slow, and the same at every ABI.
    only_at_the_kernels_own_abi
    # In a guest on a busy host, the launch alone can be charged a second. The guest also misses
    # ticks, by which the limit is counted, while the probe's clock goes on.
    allowed bulle --cpu-time 20s -- "$PROBE" use-processor 20
    exits 137 bulle --cpu-time 1s -- "$PROBE" use-processor 60000
}

run_tests

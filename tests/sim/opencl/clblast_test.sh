#!/usr/bin/env bash
# clblast_test.sh CHIP ROUTINE[-inlined]: runs CLBlast's tests of one routine, in every precision.
# None may give a wrong result, and the run may stop early only for a cause in exceptions.txt.
set -u
source tests/sim/opencl/clover.sh

chip=$1 routine=$2
if [[ $routine == *-inlined ]]; then
    # C99's meaning of `inline` would leave the functions that are still called with no definition.
    CLOVER_EXTRA_BUILD_OPTIONS+=" -DUSE_INLINE_KEYWORD -fgnu89-inline"
fi
output=$(on_clover "$chip" "clblast_test_x${routine%-inlined}")
status=$?

# Usage: total passed|skipped|failed
# A line such as "234 test(s) passed" may start with a colour, so its words are counted from the end.
total() {
    awk -v outcome="test(s) $1" 'index($0, outcome) { sum += $(NF - 2) } END { print sum + 0 }' \
        <<<"$output"
}

echo "CLBlast's $routine on $chip: $(total passed) passed, $(total skipped) skipped, $(total failed) failed"
if ((status != 0)) && is_excepted "$chip" "$routine" "$output"; then
    echo "CLBlast's $routine on $chip then stopped, at a known exception"
    status=0
fi
if ((status != 0 || $(total passed) == 0 || $(total failed) > 0)); then
    grep -aE 'Starting tests|violation|rror:' <<<"$output"
    exit 1
fi

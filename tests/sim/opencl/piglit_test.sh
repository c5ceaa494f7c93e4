#!/usr/bin/env bash
# piglit_test.sh CHIP STEP [PATTERN]: runs every STEPth of piglit's OpenCL programs whose path matches.
# A program must pass, be skipped by piglit, or have its cause in exceptions.txt.
set -u
source tests/sim/opencl/clover.sh

chip=$1 step=$2 pattern=${3:-.}
passed=0 skipped=0 excepted=0 failed=0

# A sample starts at another program on each chip.
programs() {
    find "$PIGLIT_ROOT/tests/cl/program/execute" "$PIGLIT_ROOT/generated_tests/cl" \
        -name '*.cl' -o -name '*.program_test' | LC_ALL=C sort | grep -E -- "$pattern" |
        awk -v step="$step" -v first=$((16#${chip#gfx})) '(NR + first) % step == 0'
}

while read -r program; do
    output=$(on_clover "$chip" env LD_LIBRARY_PATH="$PIGLIT_ROOT/lib" \
        "$PIGLIT_ROOT/bin/cl-program-tester" "$program")
    status=$?
    if ((status == 0)) && [[ $output == *'PIGLIT: {"result": "pass" }'* ]]; then
        passed=$((passed + 1))
    elif ((status == 0)) && [[ $output == *'PIGLIT: {"result": "skip" }'* ]]; then
        skipped=$((skipped + 1))
    elif is_excepted "$chip" "${program##*/}" "$output"; then
        excepted=$((excepted + 1))
    else
        failed=$((failed + 1))
        echo "FAILED on $chip: ${program##*/}"
        grep -aiE 'violation|error|expect|"fail"' <<<"$output" | head -n 4
    fi
done < <(programs)

echo "piglit on $chip: $passed passed, $skipped skipped, $excepted known exceptions, $failed failed"
((failed == 0 && passed > 0))

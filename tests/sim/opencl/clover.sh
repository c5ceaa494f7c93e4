# Shared by the scripts here. They run from the top of the checkout, with RECAL_BUILD set.

export OCL_ICD_VENDORS=/etc/OpenCL/vendors/mesa.icd
# Debian's libclc has one library for every GCN chip, but lacks the names of CDNA's for it.
export CLOVER_EXTRA_BUILD_OPTIONS="-ivfsoverlay tests/sim/opencl/libclc-for-cdna.json"
# Mesa's leaks and threads are not ours to judge.
export ASAN_OPTIONS=detect_leaks=0 TSAN_OPTIONS=report_bugs=0

if [ ! -f $OCL_ICD_VENDORS ]; then
    echo "Mesa's OpenCL is not installed; \`make setup test-sim-opencl\` does that" >&2
    exit 1
fi

# Usage: on_clover CHIP COMMAND...
on_clover() {
    "$RECAL_BUILD/bin/recal" sim --gpu "$1" --watchdog 60000 -- "${@:2}" 2>&1 </dev/null
}

# Usage: is_excepted CHIP NAME OUTPUT
is_excepted() {
    local chips names sign
    while read -r chips names sign; do
        [[ $1 =~ ^($chips)$ && $2 =~ ^($names)$ && $3 == *"$sign"* ]] && return 0
    done < <(grep -v -e '^#' -e '^$' tests/sim/opencl/exceptions.txt)
    return 1
}

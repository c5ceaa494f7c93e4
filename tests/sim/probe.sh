# Shared by the scripts here.
source tests/support/checks.sh

recal=$RECAL_BUILD/bin/recal
ended='the scenario ran to its end'

# Usage: probe 'GPUS [SIM OPTION...]' SCENARIO [FLAW]
probe() {
    local machine code
    read -ra machine <<<"$1"
    code=$RECAL_BUILD/tests/sim-code/${machine[0]%%,*}.bin
    # Other chips get gfx803's code.
    [ -f "$code" ] || code=$RECAL_BUILD/tests/sim-code/gfx803.bin
    timeout 120 "$recal" sim --gpu "${machine[@]}" -- \
        "$RECAL_BUILD/tests/sim_probe" "$2" "$code" "${@:3}"
}

# Usage: passes MACHINE SCENARIO [FLAW]
passes() {
    expect 0 "$ended" probe "$@"
}

# Usage: fires MACHINE SCENARIO FLAW MESSAGE
fires() {
    expect 86 "$4" probe "$1" "$2" "$3"
}

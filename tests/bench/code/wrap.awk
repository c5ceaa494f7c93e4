# Makes clang's listing of an HSA kernel into recal's assembly, with clang's instructions unchanged.
# Four moves ahead of them put the argument segment's address (that of uav3) and the group ids
# where clang expects them. Variables: chip, width, height, buffers.

/^[a-z0-9_]+:/ && !seen_kernel { seen_kernel = in_kernel = 1; next }
/^\t\.section/ { in_kernel = 0 }
in_kernel { code = code $0 "\n" }
$1 ~ /^\.amdhsa_/ { hsa[substr($1, 9)] = $2 }

END {
    segment = 4 * hsa["user_sgpr_private_segment_buffer"]
    ids = hsa["user_sgpr_count"]
    if (ids != segment + 2 || hsa["private_segment_fixed_size"] > 0) {
        print "the kernel needs more than its arguments and ids" > "/dev/stderr"
        exit 1
    }

    print ".recal_target", chip
    print ".recal_group_size", width ",", height
    print ".recal_group_ids xy"
    print ".recal_vgprs", hsa["next_free_vgpr"] + 1
    print ".recal_sgprs 100"
    print ".recal_lds_bytes", hsa["group_segment_fixed_size"]
    for (i = 0; i < buffers; i++)
        print ".recal_slot uav" i ", read_write"
    print ".recal_slot uav3, read"
    print ".recal_argument s12, uav3.raw"
    print "s_mov_b32 s" segment ", s12"
    print "s_mov_b32 s" segment + 1 ", s13"
    print "s_mov_b32 s" ids ", s16"
    print "s_mov_b32 s" ids + 1 ", s17"
    printf "%s", code
}

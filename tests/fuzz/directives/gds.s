.recal_target gfx1030
.recal_stage compute
.recal_group_size 1, 1, 1
.recal_group_ids none
.recal_vgprs 8
.recal_sgprs 106
.recal_slot g[], write
.recal_slot gds0, read_write
.recal_argument s4, g[].raw
.recal_argument s8, gds0.raw

; 6: gds_load_id(0) r0.x, l0.y
    s_clause 0x2
    buffer_load_dword v0, off, s[8:11], 0 offset:4 glc dlc
    buffer_load_dword v2, off, s[8:11], 0 offset:8 glc dlc
    buffer_load_dword v1, off, s[8:11], 0 offset:20 glc dlc
; 10: mov g[0], r0
    v_mov_b32_e32 v3, 0
    v_mov_b32_e32 v5, 8
; 11: iadd r0, r0, l0.w
    s_waitcnt vmcnt(2)
    v_add_nc_u32_e32 v4, 7, v0
; 10: mov g[0], r0
    s_waitcnt vmcnt(0)

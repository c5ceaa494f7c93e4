; The sum of each 256 floats, by a tree in the LDS.
il_cs_2_0
dcl_num_thread_per_group 256
dcl_struct_uav_id(0) 4                  ; values
dcl_struct_uav_id(1) 4                  ; sums
dcl_struct_lds_id(0) 4, 256
dcl_literal l0, 128, 1, 0, 0
uav_struct_load_id(0) r0.x, vAbsTid.x000
lds_store_id(0) vTidInGrp.x000, r0.x
fence_threads_lds
mov r1.x, l0.x
whileloop
    break_logicalz r1.x
    ult r1.y, vTidInGrp.x, r1.x
    if_logicalnz r1.y
        iadd r2.x, vTidInGrp.x, r1.x
        lds_load_id(0) r0.x, vTidInGrp.x000
        lds_load_id(0) r3.x, r2.x000
        add r0.x, r0.x, r3.x
        lds_store_id(0) vTidInGrp.x000, r0.x
    endif
    fence_threads_lds
    ushr r1.x, r1.x, l0.y
endloop
if_logicalz vTidInGrp.x
    lds_load_id(0) r0.x, l0.z
    uav_struct_store_id(1) mem.x, vThreadGrpId.x000, r0.x
endif
end

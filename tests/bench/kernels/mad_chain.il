; Nothing but dependent multiply-adds: 32 in each of n turns.
il_cs_2_0
dcl_num_thread_per_group 64
dcl_cb cb0[1]                           ; n, factor, addend
dcl_struct_uav_id(0) 16                 ; values
dcl_literal l0, 0, 1, 0, 0
uav_struct_load_id(0) r0, vAbsTid.x000
mov r1.x, l0.x
whileloop
    uge r1.y, r1.x, cb0[0].x
    break_logicalnz r1.y
    mad_ieee r0, r0, cb0[0].y, cb0[0].z
    mad_ieee r0, r0, cb0[0].y, cb0[0].z
    mad_ieee r0, r0, cb0[0].y, cb0[0].z
    mad_ieee r0, r0, cb0[0].y, cb0[0].z
    mad_ieee r0, r0, cb0[0].y, cb0[0].z
    mad_ieee r0, r0, cb0[0].y, cb0[0].z
    mad_ieee r0, r0, cb0[0].y, cb0[0].z
    mad_ieee r0, r0, cb0[0].y, cb0[0].z
    iadd r1.x, r1.x, l0.y
endloop
uav_struct_store_id(0) mem.xyzw, vAbsTid.x000, r0
end

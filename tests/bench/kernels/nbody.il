; The acceleration of each of n bodies under the pull of all. A body is (x, y, z, mass).
il_cs_2_0
dcl_num_thread_per_group 64
dcl_cb cb0[1]                           ; n, softening
dcl_struct_uav_id(0) 16                 ; bodies
dcl_struct_uav_id(1) 16                 ; accelerations
dcl_literal l0, 0, 1, 0, 0
uav_struct_load_id(0) r0, vAbsTid.x000
mov r1, l0.x
mov r2.x, l0.x
whileloop
    uge r2.y, r2.x, cb0[0].x
    break_logicalnz r2.y
    uav_struct_load_id(0) r3, r2.x000
    sub r3.xyz, r3, r0
    mad_ieee r4.x, r3.x, r3.x, cb0[0].y
    mad_ieee r4.x, r3.y, r3.y, r4.x
    mad_ieee r4.x, r3.z, r3.z, r4.x
    rsq_vec r4.x, r4.x
    mul_ieee r4.y, r4.x, r4.x
    mul_ieee r4.x, r4.x, r3.w
    mul_ieee r4.x, r4.x, r4.y
    mad_ieee r1.xyz, r3, r4.x, r1
    iadd r2.x, r2.x, l0.y
endloop
uav_struct_store_id(1) mem.xyzw, vAbsTid.x000, r1
end

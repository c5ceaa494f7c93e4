; How many steps each point of an n x n picture takes to leave the circle of radius 2.
il_cs_2_0
dcl_num_thread_per_group 64
dcl_cb cb0[1]                           ; n, the most steps, the distance between points
dcl_struct_uav_id(0) 4                  ; steps
dcl_literal l0, -2.0, -1.25, 4.0, 0.0
dcl_literal l1, 0, 1, 0, 0
utof r0.xy, vAbsTid
mad_ieee r0.xy, r0, cb0[0].z, l0
mov r1.xy, l0.w
mov r2.x, l1.x
whileloop
    uge r2.y, r2.x, cb0[0].y
    break_logicalnz r2.y
    mul_ieee r3.x, r1.y, r1.y
    mad_ieee r3.y, r1.x, r1.x, r3.x
    breakc_relop(gt) r3.y, l0.z
    add r3.y, r1.x, r1.x
    sub r3.x, r0.x, r3.x
    mad_ieee r1.y, r3.y, r1.y, r0.y
    mad_ieee r1.x, r1.x, r1.x, r3.x
    iadd r2.x, r2.x, l1.y
endloop
umad r3.x, vAbsTid.y, cb0[0].x, vAbsTid.x
uav_struct_store_id(0) mem.x, r3.x000, r2.x
end

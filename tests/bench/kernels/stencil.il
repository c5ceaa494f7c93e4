; One five-point Jacobi step on n x n floats. The source has a border of one point.
il_cs_2_0
dcl_num_thread_per_group 64, 4
dcl_cb cb0[1]                           ; n
dcl_struct_uav_id(0) 4                  ; source
dcl_struct_uav_id(1) 4                  ; result
dcl_literal l0, 1, 2, 0.125, 0.5
iadd r0.x, cb0[0].x, l0.y               ; The source's pitch.
umad r1.x, vAbsTid.y, r0.x, vAbsTid.x
iadd r1.x, r1.x, l0.x                   ; Above,
iadd r1.y, r1.x, r0.x                   ; the point itself,
iadd r1.z, r1.y, r0.x                   ; below,
iadd r2.x, r1.y, l0.x_neg(xyzw)         ; left
iadd r2.y, r1.y, l0.x                   ; and right.
uav_struct_load_id(0) r3.x, r1.x000
uav_struct_load_id(0) r4.x, r1.z000
uav_struct_load_id(0) r5.x, r2.x000
uav_struct_load_id(0) r6.x, r2.y000
uav_struct_load_id(0) r7.x, r1.y000
add r3.x, r3.x, r4.x
add r5.x, r5.x, r6.x
add r3.x, r3.x, r5.x
mul_ieee r7.x, r7.x, l0.w
mad_ieee r3.x, r3.x, l0.z, r7.x
umad r1.x, vAbsTid.y, cb0[0].x, vAbsTid.x
uav_struct_store_id(1) mem.x, r1.x000, r3.x
end

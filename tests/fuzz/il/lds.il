il_cs_2_0
dcl_num_thread_per_group 1
dcl_lds_id(5) 16
dcl_struct_lds_id(1) 20, 2
dcl_literal l0, 0x84838281, 2, 3, 4
dcl_literal l1, 1, 4, 8, 16
dcl_literal l2, 0xfffffffc, 0x0ccccccd, 6, 13
iadd r1, l1, g[0].x
iadd r2, l2, g[0].x
lds_store_vec_id(5) mem, r1.0, r1.0, l0
lds_store_vec_id(1) mem, r1.0, r1.0, l1
lds_store_vec_id(1) mem.xyzw, r1.x, r1.z, l0.wzyx
lds_store_id(1) r1.xy, l0.x
lds_store_id(5) r1.w, l0.y
lds_store_id(5) r2.x, l0.y
lds_store_id(1) r2.y0, l0.y
lds_load_vec_id(5) g[0], r1.y, r1.w
lds_load_vec_id(1) g[1], r1.x, r1.y
lds_load_vec_id(1) g[2], r1.0, r1.0
lds_load_byte_id(5) r0.x, r1.x
lds_load_ubyte_id(5) r0.y, r1.x
lds_load_short_id(5) r0.z, l0.y
lds_load_ushort_id(5) r0.w, l0.y
mov g[3], r0
lds_store_short_id(5) r2.z, l0.x
lds_store_byte_id(5) r2.w, l0.x
lds_load_vec_id(5) g[4], r1.0, r1.0
lds_load_id(5) g[5], r2.x
end

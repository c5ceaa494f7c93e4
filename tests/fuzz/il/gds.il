il_cs_2_0
dcl_num_thread_per_group 1
dcl_struct_gds_id(3) 8, 2
dcl_gds_id(0) 8
dcl_literal l0, 1, 4, 8, 7
gds_load_id(0) r0.x, l0.y
gds_load_id(3) r0.y, l0.xy
gds_load_id(3) r0.z, l0.00
gds_load_id(0) r0.w, l0.z
mov g[0], r0
iadd r0, r0, l0.w
gds_store_id(0) l0.y, r0.x
gds_store_id(3) mem.x, l0.xy, l0.z
gds_store_id(0) l0.z, l0.w
end

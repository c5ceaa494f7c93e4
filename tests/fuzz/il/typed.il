il_cs_2_0
dcl_num_thread_per_group 4, 3
dcl_uav_id(0)_type(2d)_fmtx(float)
dcl_uav_id(1)_type(1d)_fmtx(uint)
dcl_uav_id(2)_type(2d)_fmtx(uint)
uav_load_id(0) r0, vAbsTid
add r0, r0, r0.1
uav_store_id(0) vAbsTid, r0.yx
uav_add_id(1) vAbsTid.xy, vAbsTid.y
uav_read_add_id(2) r1.x, vAbsTid.xy, vAbsTidFlat
uav_add_id(2) vAbsTid.xy, r1.x
end

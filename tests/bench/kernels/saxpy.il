; y = a * x + y, four floats to a thread.
il_cs_2_0
dcl_num_thread_per_group 256
dcl_cb cb0[1]                           ; a
dcl_struct_uav_id(0) 16                 ; x
dcl_struct_uav_id(1) 16                 ; y
uav_struct_load_id(0) r0, vAbsTid.x000
uav_struct_load_id(1) r1, vAbsTid.x000
mad_ieee r1, cb0[0].x, r0, r1
uav_struct_store_id(1) mem.xyzw, vAbsTid.x000, r1
end

il_cs_2_0
dcl_num_thread_per_group 1
dcl_resource_id(0)_type(2d)_fmtx(unknown)_fmty(unknown)_fmtz(unknown)_fmtw(unknown)
dcl_resource_id(1)_type(1d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_resource_id(127)_type(buffer)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_literal l0, 0.6, 0.75, 2.0, 1.0
dcl_literal l1, 2, 7, 1, 0
sample_resource(0)_sampler(0) r0.x, l0.xy
sample_resource(0)_sampler(0)_coordtype(unnormalized) r0.y, l0.zy
sample_resource(1)_sampler(0) r0.z, l0.zw
sample_resource(1)_sampler(0)_coordtype(normalized) r0.w, l0.y
mov g[0], r0
load_resource(127) g[1], l1.xy
resinfo_resource(0) g[2], l1.w
resinfo_resource(1)_uint g[3], l1.w
resinfo_resource(0)_uint g[4], l1.z
bufinfo_resource(127) g[5]
end

il_cs_2_0
dcl_num_thread_per_group 128
dcl_lds_size_per_thread 8
dcl_lds_sharing_mode _wavefrontRel
dcl_literal l0, 1000, 2000, 3000, 4000
dcl_literal l1, 127, 4, 3, 0
iadd r0, vTid.x, l0
lds_write_vec mem, r0
lds_write_vec_lOffset(4) mem0, r0.wzyx
lds_write_vec_lOffset(4) mem._y__, vTid.x
fence_threads_lds
mov r1, l1
ixor r1.x, vTid.x, l1.x
imul r2.x, vaTid.x, l1.z
lds_read_vec g[r2.x], r1.xy
lds_read_vec_neighborExch g[r2.x + 1], vTid.x000
lds_read_vec_sharingMode(abs) g[r2.x + 2], r1.x000
end

il_cs_2_0
dcl_num_thread_per_group 5
dcl_indexed_temp_array x0[4]
dcl_indexed_temp_array x9[300]
dcl_literal l0, 10, 20, 30, 40
dcl_literal l1, 74, 0x10000000, 0, 0
mov x0[1], l0
mov x0[vaTid.x].y, l0.w
imul r1.xy, vaTid.x, l1
mov x9[r1.x + 3], l0.z
mov x9[r1.y], l0.x
mov x9[300], l0
mov r0.x, x0[1].y
iadd r0.y, x0[vaTid.x].y, x0[4].x
iadd r0.z, x9[299].w, x9[0].x
iadd r0.w, x9[r1.x + 3].x, x9[r1.x + 4].x
mov g[vaTid.x], r0
end

; C = transpose(A) * B, for n x n doubles. Each thread keeps a 4 x 4 tile of C in r10 to r17.
il_cs_2_0
dcl_num_thread_per_group 8, 8
dcl_cb cb0[1]                           ; n
dcl_struct_uav_id(0) 32                 ; A, in runs of four doubles
dcl_struct_uav_id(1) 32                 ; B
dcl_struct_uav_id(2) 32                 ; C
dcl_literal l0, 0, 16, 2, 1
ushr r0.x, cb0[0].x, l0.z               ; Runs in a row.
mov r0.y, l0.x                          ; k
mov r1.x, vAbsTid.y                     ; The run of A,
mov r2.x, vAbsTid.x                     ; and that of B.
mov r10, l0.x
mov r11, l0.x
mov r12, l0.x
mov r13, l0.x
mov r14, l0.x
mov r15, l0.x
mov r16, l0.x
mov r17, l0.x
whileloop
    uge r0.z, r0.y, cb0[0].x
    break_logicalnz r0.z
    mov r1.y, l0.y                      ; The offset of a run's second half.
    mov r2.y, l0.y
    uav_struct_load_id(0) r3, r1.x000
    uav_struct_load_id(0) r4, r1.xy00
    uav_struct_load_id(1) r5, r2.x000
    uav_struct_load_id(1) r6, r2.xy00
    dmad r10.xy, r3.xy, r5.xy, r10.xy
    dmad r10.zw, r3.xy, r5.zw, r10.zw
    dmad r11.xy, r3.xy, r6.xy, r11.xy
    dmad r11.zw, r3.xy, r6.zw, r11.zw
    dmad r12.xy, r3.zw, r5.xy, r12.xy
    dmad r12.zw, r3.zw, r5.zw, r12.zw
    dmad r13.xy, r3.zw, r6.xy, r13.xy
    dmad r13.zw, r3.zw, r6.zw, r13.zw
    dmad r14.xy, r4.xy, r5.xy, r14.xy
    dmad r14.zw, r4.xy, r5.zw, r14.zw
    dmad r15.xy, r4.xy, r6.xy, r15.xy
    dmad r15.zw, r4.xy, r6.zw, r15.zw
    dmad r16.xy, r4.zw, r5.xy, r16.xy
    dmad r16.zw, r4.zw, r5.zw, r16.zw
    dmad r17.xy, r4.zw, r6.xy, r17.xy
    dmad r17.zw, r4.zw, r6.zw, r17.zw
    iadd r1.x, r1.x, r0.x
    iadd r2.x, r2.x, r0.x
    iadd r0.y, r0.y, l0.w
endloop
umad r2.x, vAbsTid.y, cb0[0].x, vAbsTid.x
mov r2.y, l0.y
uav_struct_store_id(2) mem.xyzw, r2.x000, r10
uav_struct_store_id(2) mem.xyzw, r2.xy00, r11
iadd r2.x, r2.x, r0.x
uav_struct_store_id(2) mem.xyzw, r2.x000, r12
uav_struct_store_id(2) mem.xyzw, r2.xy00, r13
iadd r2.x, r2.x, r0.x
uav_struct_store_id(2) mem.xyzw, r2.x000, r14
uav_struct_store_id(2) mem.xyzw, r2.xy00, r15
iadd r2.x, r2.x, r0.x
uav_struct_store_id(2) mem.xyzw, r2.x000, r16
uav_struct_store_id(2) mem.xyzw, r2.xy00, r17
end

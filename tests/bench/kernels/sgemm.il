; C = transpose(A) * B, for n x n floats. Each thread keeps an 8 x 8 tile of C in r10 to r25.
il_cs_2_0
dcl_num_thread_per_group 8, 8
dcl_cb cb0[1]                           ; n
dcl_struct_uav_id(0) 32                 ; A, in runs of eight floats
dcl_struct_uav_id(1) 32                 ; B
dcl_struct_uav_id(2) 32                 ; C
dcl_literal l0, 0, 16, 3, 1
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
mov r18, l0.x
mov r19, l0.x
mov r20, l0.x
mov r21, l0.x
mov r22, l0.x
mov r23, l0.x
mov r24, l0.x
mov r25, l0.x
whileloop
    uge r0.z, r0.y, cb0[0].x
    break_logicalnz r0.z
    mov r1.y, l0.y                      ; The offset of a run's second half.
    mov r2.y, l0.y
    uav_struct_load_id(0) r3, r1.x000
    uav_struct_load_id(0) r4, r1.xy00
    uav_struct_load_id(1) r5, r2.x000
    uav_struct_load_id(1) r6, r2.xy00
    mad_ieee r10, r3.x, r5, r10
    mad_ieee r11, r3.x, r6, r11
    mad_ieee r12, r3.y, r5, r12
    mad_ieee r13, r3.y, r6, r13
    mad_ieee r14, r3.z, r5, r14
    mad_ieee r15, r3.z, r6, r15
    mad_ieee r16, r3.w, r5, r16
    mad_ieee r17, r3.w, r6, r17
    mad_ieee r18, r4.x, r5, r18
    mad_ieee r19, r4.x, r6, r19
    mad_ieee r20, r4.y, r5, r20
    mad_ieee r21, r4.y, r6, r21
    mad_ieee r22, r4.z, r5, r22
    mad_ieee r23, r4.z, r6, r23
    mad_ieee r24, r4.w, r5, r24
    mad_ieee r25, r4.w, r6, r25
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
iadd r2.x, r2.x, r0.x
uav_struct_store_id(2) mem.xyzw, r2.x000, r18
uav_struct_store_id(2) mem.xyzw, r2.xy00, r19
iadd r2.x, r2.x, r0.x
uav_struct_store_id(2) mem.xyzw, r2.x000, r20
uav_struct_store_id(2) mem.xyzw, r2.xy00, r21
iadd r2.x, r2.x, r0.x
uav_struct_store_id(2) mem.xyzw, r2.x000, r22
uav_struct_store_id(2) mem.xyzw, r2.xy00, r23
iadd r2.x, r2.x, r0.x
uav_struct_store_id(2) mem.xyzw, r2.x000, r24
uav_struct_store_id(2) mem.xyzw, r2.xy00, r25
end

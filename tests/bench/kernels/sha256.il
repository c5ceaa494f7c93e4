; SHA-256's compression function (FIPS 180-4), on one 64-byte block for each thread.

; One round: (d, h) from (a, b, c, d, e, f, g, h, w, k).
mdef(1)_out(2)_in(10)
dcl_literal l0, 2, 13, 22, 0
dcl_literal l1, 6, 11, 25, 0
bitalign r0.xyz, in4.x, in4.x, l1
ixor r0.x, r0.x, r0.y
ixor r0.x, r0.x, r0.z
bfi r0.y, in4.x, in5.x, in6.x
iadd r1.x, in8.x, in9.x
iadd r1.x, r1.x, in7.x
iadd r1.x, r1.x, r0.y
iadd r1.x, r1.x, r0.x
bitalign r0.xyz, in0.x, in0.x, l0
ixor r0.x, r0.x, r0.y
ixor r0.x, r0.x, r0.z
ixor r0.y, in0.x, in1.x
bfi r0.y, r0.y, in2.x, in1.x
iadd r0.x, r0.x, r0.y
iadd out0, in3.x, r1.x
iadd out1, r0.x, r1.x
mend

; A word of the schedule, from those 16, 15, 7 and 2 before it.
mdef(2)_out(1)_in(4)
dcl_literal l0, 7, 18, 3, 0
dcl_literal l1, 17, 19, 10, 0
bitalign r0.xy, in1.x, in1.x, l0
ushr r0.z, in1.x, l0.z
ixor r0.x, r0.x, r0.y
ixor r0.x, r0.x, r0.z
bitalign r1.xy, in3.x, in3.x, l1
ushr r1.z, in3.x, l1.z
ixor r1.x, r1.x, r1.y
ixor r1.x, r1.x, r1.z
iadd r0.x, r0.x, in0.x
iadd r0.x, r0.x, in2.x
iadd out0, r0.x, r1.x
mend

il_cs_2_0
dcl_num_thread_per_group 64
dcl_struct_uav_id(0) 64                 ; blocks
dcl_struct_uav_id(1) 32                 ; digests
dcl_literal l0, 0, 16, 32, 48
dcl_literal l1, 0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a
dcl_literal l2, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19
dcl_literal l10, 0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5
dcl_literal l11, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5
dcl_literal l12, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3
dcl_literal l13, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174
dcl_literal l14, 0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc
dcl_literal l15, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da
dcl_literal l16, 0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7
dcl_literal l17, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967
dcl_literal l18, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13
dcl_literal l19, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85
dcl_literal l20, 0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3
dcl_literal l21, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070
dcl_literal l22, 0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5
dcl_literal l23, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3
dcl_literal l24, 0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208
dcl_literal l25, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2
; The state is in r0 and r1, the schedule in r10 to r13, and the round constants in r20 to r23.
mov r2.x, vAbsTid.x
mov r2.y, l0.x
uav_struct_load_id(0) r10, r2.xy00
mov r2.y, l0.y
uav_struct_load_id(0) r11, r2.xy00
mov r2.y, l0.z
uav_struct_load_id(0) r12, r2.xy00
mov r2.y, l0.w
uav_struct_load_id(0) r13, r2.xy00
mov r0, l1
mov r1, l2
mov r20, l10
mov r21, l11
mov r22, l12
mov r23, l13
call 1
call 2
mov r20, l14
mov r21, l15
mov r22, l16
mov r23, l17
call 1
call 2
mov r20, l18
mov r21, l19
mov r22, l20
mov r23, l21
call 1
call 2
mov r20, l22
mov r21, l23
mov r22, l24
mov r23, l25
call 1
iadd r0, r0, l1
iadd r1, r1, l2
mov r2.y, l0.x
uav_struct_store_id(1) mem.xyzw, r2.xy00, r0
mov r2.y, l0.y
uav_struct_store_id(1) mem.xyzw, r2.xy00, r1
endmain

func 1                                  ; Sixteen rounds.
mcall(1) (r0.w, r1.w), (r0.x, r0.y, r0.z, r0.w, r1.x, r1.y, r1.z, r1.w, r10.x, r20.x)
mcall(1) (r0.z, r1.z), (r1.w, r0.x, r0.y, r0.z, r0.w, r1.x, r1.y, r1.z, r10.y, r20.y)
mcall(1) (r0.y, r1.y), (r1.z, r1.w, r0.x, r0.y, r0.z, r0.w, r1.x, r1.y, r10.z, r20.z)
mcall(1) (r0.x, r1.x), (r1.y, r1.z, r1.w, r0.x, r0.y, r0.z, r0.w, r1.x, r10.w, r20.w)
mcall(1) (r1.w, r0.w), (r1.x, r1.y, r1.z, r1.w, r0.x, r0.y, r0.z, r0.w, r11.x, r21.x)
mcall(1) (r1.z, r0.z), (r0.w, r1.x, r1.y, r1.z, r1.w, r0.x, r0.y, r0.z, r11.y, r21.y)
mcall(1) (r1.y, r0.y), (r0.z, r0.w, r1.x, r1.y, r1.z, r1.w, r0.x, r0.y, r11.z, r21.z)
mcall(1) (r1.x, r0.x), (r0.y, r0.z, r0.w, r1.x, r1.y, r1.z, r1.w, r0.x, r11.w, r21.w)
mcall(1) (r0.w, r1.w), (r0.x, r0.y, r0.z, r0.w, r1.x, r1.y, r1.z, r1.w, r12.x, r22.x)
mcall(1) (r0.z, r1.z), (r1.w, r0.x, r0.y, r0.z, r0.w, r1.x, r1.y, r1.z, r12.y, r22.y)
mcall(1) (r0.y, r1.y), (r1.z, r1.w, r0.x, r0.y, r0.z, r0.w, r1.x, r1.y, r12.z, r22.z)
mcall(1) (r0.x, r1.x), (r1.y, r1.z, r1.w, r0.x, r0.y, r0.z, r0.w, r1.x, r12.w, r22.w)
mcall(1) (r1.w, r0.w), (r1.x, r1.y, r1.z, r1.w, r0.x, r0.y, r0.z, r0.w, r13.x, r23.x)
mcall(1) (r1.z, r0.z), (r0.w, r1.x, r1.y, r1.z, r1.w, r0.x, r0.y, r0.z, r13.y, r23.y)
mcall(1) (r1.y, r0.y), (r0.z, r0.w, r1.x, r1.y, r1.z, r1.w, r0.x, r0.y, r13.z, r23.z)
mcall(1) (r1.x, r0.x), (r0.y, r0.z, r0.w, r1.x, r1.y, r1.z, r1.w, r0.x, r13.w, r23.w)
ret
endfunc

func 2                                  ; The next sixteen words.
mcall(2) (r10.x), (r10.x, r10.y, r12.y, r13.z)
mcall(2) (r10.y), (r10.y, r10.z, r12.z, r13.w)
mcall(2) (r10.z), (r10.z, r10.w, r12.w, r10.x)
mcall(2) (r10.w), (r10.w, r11.x, r13.x, r10.y)
mcall(2) (r11.x), (r11.x, r11.y, r13.y, r10.z)
mcall(2) (r11.y), (r11.y, r11.z, r13.z, r10.w)
mcall(2) (r11.z), (r11.z, r11.w, r13.w, r11.x)
mcall(2) (r11.w), (r11.w, r12.x, r10.x, r11.y)
mcall(2) (r12.x), (r12.x, r12.y, r10.y, r11.z)
mcall(2) (r12.y), (r12.y, r12.z, r10.z, r11.w)
mcall(2) (r12.z), (r12.z, r12.w, r10.w, r12.x)
mcall(2) (r12.w), (r12.w, r13.x, r11.x, r12.y)
mcall(2) (r13.x), (r13.x, r13.y, r11.y, r12.z)
mcall(2) (r13.y), (r13.y, r13.z, r11.z, r12.w)
mcall(2) (r13.z), (r13.z, r13.w, r11.w, r13.x)
mcall(2) (r13.w), (r13.w, r10.x, r12.x, r13.y)
ret
endfunc
end

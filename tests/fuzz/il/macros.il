mdef(3)_out(2)_in(1)_outline
dcl_literal l0, 100, 0, 0, 0
iadd r0, in0, l0.x
mcall(9), (out0), (r0, in0)
mov out1, r0
mcall(1) (), ()
mend
mdef(9)_out(1)_in(2)
imul r0, in0, in1
mov out0, r0
mend
mdef(1)_out(0)_in(0)
mend
il_cs_2_0
dcl_num_thread_per_group 1
dcl_literal l0, 1, 2, 3, 4
mov r0, l0
mcall(3) (r1, r2.x_z_), (l0.wzyx)
mov g[0], r0
mov g[1], r1
mov g[2], r2
mcall(9) (g[3]), (r0, l0)
end

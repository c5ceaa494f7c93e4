il_cs_2_0
dcl_max_thread_per_group 64
dcl_shared_temp sr1
dcl_literal l0, 1.5, -1, 0x80000000, 0
mad_ieee_sat r0.x1z, g[0]_abs, l0.x_neg(xy), sr0_bx2
div_zeroop(zero) r1, r0, g[1]_divcomp(w)
dadd_x2 r2.zw, r0, r1.zw_neg(y)
ishl r3, r2, l0
sqrt r3.y, r3
transpose r0, r0
mov g[vaTid.x + 1], r3
end

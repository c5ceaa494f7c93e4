il_cs_2_0
dcl_num_thread_per_group 3
dcl_literal l0, 1, 3, 0, 0
whileloop
iadd r0.x, r0.x, l0.x
ilt r1.x, l0.y, r0.x
break_logicalnz r1.x
switch vaTid.x
case 0
continue
case 1
break
default
iadd r0.z, r0.z, l0.x
endswitch
iadd r0.y, r0.y, l0.x
endloop
mov g[vaTid.x], r0
end

il_cs_2_0
dcl_num_thread_per_group 4
dcl_literal l0, 1, 2, 3, 0
iand r1, vaTid, l0
call 40
call_logicalnz r1.x, 7
call_logicalz r1.y, 7
callnz r1.y, 7
mov g[vaTid.x], r0
ret_logicalz r1.z
mov g[vaTid.x].w, l0.z
ret_dyn
mov g[vaTid.x].w, l0.x
endmain
func 7
iadd r0.x, r0.x, l0.x
ret
endfunc
func 40
whileloop
iadd r0.y, r0.y, l0.x
ilt r2.x, vaTid.x, r0.y
ret_logicalnz r2.x
if_logicalnz r1.y
call 7
ret_dyn
endif
endloop
ret_dyn
ret
end
end

il_ps_2_0
dcl_literal l0, 1, 2, 5.5, 0
mov o0, l0.y
mov g[vObjIndex0.x].x, l0.x
ieq r0.x, vObjIndex0.x, l0.x
discard_logicalnz r0.x
ine r0.x, vObjIndex0.x, l0.y
discard_logicalz r0.x
sub r1, l0.z, vWinCoord0.x
kill r1.11x1
mov g[vObjIndex0.x].y, l0.x
end

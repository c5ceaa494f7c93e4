; recal run mandelbrot.il --size 640x480 -o o0=picture.png
il_ps_2_0
dcl_input_position_interp(linear_noperspective) vWinCoord0.xy__
dcl_output_generic o0
dcl_literal l0, 0.005, -2.2, -1.2, 4.0      ; a pixel's size, the upper left corner, the escape
dcl_literal l1, 0.015625, 1.0, 2.0, 0.0     ; the share of the 64 steps that one step is
dcl_literal l2, 1.2, 2.5, 5.0, 0.0          ; how fast red, green and blue brighten

mad r0.xy, vWinCoord0.xy, l0.x, l0.yz       ; c
mov r1, l1.w                                ; z in xy, the share of the steps taken in z
whileloop
    mul r2.xy, r1.xy, r1.xy
    add r2.z, r2.x, r2.y
    breakc_relop(gt) r2.z, l0.w
    breakc_relop(ge) r1.z, l1.y
    mul r2.z, r1.x, r1.y
    mad r1.y, r2.z, l1.z, r0.y
    sub r2.x, r2.x, r2.y
    add r1.x, r2.x, r0.x
    add r1.z, r1.z, l1.x
endloop

frc r1.z, r1.z                              ; points that never escape are black
mul_sat o0.xyz1, r1.z, l2
end

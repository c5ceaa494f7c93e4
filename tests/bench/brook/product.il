; o0 = i0 times i1, with four columns in each element, as a CAL programmer writes it.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) vWinCoord0.xy__
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_resource_id(1)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_output_generic o0
dcl_cb cb0[1] ; x is the width of i0
dcl_literal l0, 0.0, 1.0, 0.0, 0.0
mov r0, l0.x
mov r1, vWinCoord0.0y00
mov r2, vWinCoord0.x000
whileloop
  breakc_relop(ge) r1.x, cb0[0].x
  sample_resource(0)_sampler(0) r3, r1
  add r1, r1, l0.yxxx
  sample_resource(1)_sampler(0) r4, r2
  add r2, r2, l0
  mad_ieee r0, r3.x, r4, r0
  sample_resource(1)_sampler(0) r4, r2
  add r2, r2, l0
  mad_ieee r0, r3.y, r4, r0
  sample_resource(1)_sampler(0) r4, r2
  add r2, r2, l0
  mad_ieee r0, r3.z, r4, r0
  sample_resource(1)_sampler(0) r4, r2
  add r2, r2, l0
  mad_ieee r0, r3.w, r4, r0
endloop
mov o0, r0
end

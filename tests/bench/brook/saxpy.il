; o0 = a * i0 + i1, as a CAL programmer writes it.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) vWinCoord0.xy__
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_resource_id(1)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_output_generic o0
dcl_cb cb0[1] ; x is a
sample_resource(0)_sampler(0) r0, vWinCoord0.xy00
sample_resource(1)_sampler(0) r1, vWinCoord0.xy00
mad_ieee o0, cb0[0].x, r0, r1
end

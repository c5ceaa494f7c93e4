; recal run add.il i0=1,2,3 i1=10,20,30 'o0=f32[3]'
il_ps_2_0
dcl_input_position_interp(linear_noperspective) vWinCoord0.xy__
dcl_output_generic o0
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_resource_id(1)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)

sample_resource(0)_sampler(0) r0, vWinCoord0.xy00
sample_resource(1)_sampler(0) r1, vWinCoord0.xy00
add o0, r0, r1
end

il_ps_2_0
dcl_input_generic_interp(linear) v1.xy__
dcl_input_usage(generic) v7
mov o0, v1
mov o0.zw, v7
end

.recal_target gfx1030
.recal_stage compute
.recal_group_size 256, 1, 1
.recal_group_ids x
.recal_vgprs 4
.recal_sgprs 106
.recal_lds_bytes 1024
.recal_slot uav0, read
.recal_slot uav1, write
.recal_argument s4, uav0.raw
.recal_argument s8, uav1.raw

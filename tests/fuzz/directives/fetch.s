.recal_target gfx1030
.recal_stage compute
.recal_group_size 1, 1, 1
.recal_group_ids none
.recal_vgprs 12
.recal_sgprs 106
.recal_slot i0, read
.recal_slot i1, read
.recal_slot i127, read
.recal_slot g[], write
.recal_argument s2, table
.recal_argument s4, i0.load
.recal_argument table+16, i0.pitch
.recal_argument table+20, i0.last_column
.recal_argument table+24, i0.last_row
.recal_argument table+28, i0.width
.recal_argument table+32, i0.height
.recal_argument s8, i1.load
.recal_argument table+36, i1.last_column
.recal_argument table+40, i1.width
.recal_argument table+0, i127.load
.recal_argument table+44, i127.last_column
.recal_argument table+48, i127.width
.recal_argument table+52, i127.height
.recal_argument s12, g[].raw

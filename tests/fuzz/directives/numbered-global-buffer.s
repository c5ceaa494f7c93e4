
.recal_slot uav write
.recal_slot i read
.recal_slot i1 read
.recal_slot i17, read
.recal_slot g[], write
re
.recal_slot cb6 read

.recal_slot g[]8 read
